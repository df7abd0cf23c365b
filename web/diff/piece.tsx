// A few lines of one file. They are drawn only while they are near the view, so a diff of any length opens at once.

import { diffWordsWithSpace } from "diff";
import { Fragment, memo, type ReactNode, useEffect, useRef, useState } from "react";
import { useWords } from "../words/index.ts";
import { type Line, numberOf } from "./lines.ts";
import { scrollerOf } from "./place.ts";

/** The height of a line that does not wrap, as the style sheet has it. */
const LINE_PX = 20;
const NEAR = "1200px 0px";
/** In longer lines, the edits are not marked. */
const LONGEST_MARKED = 400;

interface PieceProps {
  lines: Line[];
  /** Drawn wherever it is. */
  always: boolean;
  /** What stands under some of its lines, by their index. */
  below?: Map<number, ReactNode[]>;
  /** The index of the line that the user was at. */
  place?: number;
  onComment(line: Line): void;
}

export const Piece = memo(function Piece({ lines, always, below, place, onComment }: PieceProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<{ near: boolean; height?: number }>({ near: false });
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => {
        const { isIntersecting: near, boundingClientRect } = entries.at(-1) as IntersectionObserverEntry;
        // Lines that wrapped keep their room once they are no longer drawn.
        setView((last) => (near === last.near ? last : { near, height: boundingClientRect.height }));
      },
      { root: scrollerOf(element.current), rootMargin: NEAR },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);

  const isDrawn = view.near || always || below !== undefined || place !== undefined;
  const firstStop = lines.find(({ kind }) => kind !== "gap");
  return (
    <div ref={element} style={isDrawn ? undefined : { height: view.height ?? lines.length * LINE_PX }}>
      {isDrawn && (
        <table className="diff">
          <colgroup>
            <col />
            <col />
          </colgroup>
          <tbody>
            {lines.map((line) => (
              <Fragment key={line.index}>
                <Row line={line} isStop={line === firstStop} isPlace={line.index === place} onComment={onComment} />
                {below?.has(line.index) && (
                  <tr>
                    <td colSpan={2}>{below.get(line.index)}</td>
                  </tr>
                )}
              </Fragment>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
});

interface RowProps {
  line: Line;
  /** Tab stops here. The arrow keys reach the other lines. */
  isStop: boolean;
  isPlace: boolean;
  onComment(line: Line): void;
}

const Row = memo(function Row({ line, isStop, isPlace, onComment }: RowProps): ReactNode {
  const w = useWords().diff;
  if (line.kind === "gap") {
    return (
      <tr className="gap">
        <td colSpan={2}>{line.text}</td>
      </tr>
    );
  }
  const number = numberOf(line);
  return (
    <tr className={line.kind} data-number={number} data-place={isPlace ? "" : undefined}>
      <td>
        <button
          type="button"
          className="numbers"
          tabIndex={isStop ? 0 : -1}
          aria-label={line.kind === "remove" ? w.commentOnRemoved(number) : w.commentOn(number)}
          onClick={() => onComment(line)}
        >
          <span>{line.old}</span>
          <span>{line.now}</span>
        </button>
      </td>
      <td className="code" data-end={line.unended && w.unended}>
        {withEdits(line)}
      </td>
    </tr>
  );
});

/** Marks the words that the other line lacks, unless the two have too little in common for that to help. */
function withEdits({ text, other }: Line): ReactNode {
  if (other === undefined || Math.max(text.length, other.length) > LONGEST_MARKED) return text;
  const parts = diffWordsWithSpace(other, text).filter(({ removed }) => !removed);
  const kept = parts.reduce((sum, { added, value }) => sum + (added ? 0 : value.trim().length), 0);
  if (kept < Math.min(text.trim().length, other.trim().length) / 3) return text;
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one string have only their order
  return parts.map(({ added, value }, index) => (added ? <mark key={index}>{value}</mark> : value));
}
