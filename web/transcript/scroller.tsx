// A virtual list that opens at its end, follows new output while the user is there, and loads earlier pages.

import { ArrowDown } from "lucide-react";
import { type MouseEvent, type ReactNode, type UIEvent, useEffect, useRef, useState } from "react";
import { Virtuoso } from "react-virtuoso";
import { useWords } from "../words/index.ts";
import { Unfolded } from "./block-view.tsx";
import type { Feed } from "./feed.ts";

/** The list numbers its rows downwards from here as earlier ones are put in front. */
const ORIGIN = 100_000_000;
const AT_END_PX = 8;
const ROWS_AHEAD = 15;
/** How long a wheel, a finger or a key goes on moving the list. */
const GESTURE_MS = 1000;
/** A move this far is the user's even with no gesture, as when the browser finds a word. */
const JUMP_PX = 600;

interface Props<Row> {
  feed: Feed;
  rows: Row[];
  draw(row: Row): ReactNode;
  /** When this changes, the list goes to its end. */
  asked?: string;
}

function gapBelow({ scrollHeight, scrollTop, clientHeight }: HTMLElement): number {
  return scrollHeight - scrollTop - clientHeight;
}

/** How far the rows have moved down. The first may be gone: output moves under its call once that is loaded. */
function addedBefore(before: { key: string }[], now: { key: string }[]): number {
  const places = new Map(now.map(({ key }, index) => [key, index]));
  const kept = before.findIndex(({ key }) => places.has(key));
  return Math.max((places.get(before[kept]?.key ?? "") ?? 0) - Math.max(kept, 0), 0);
}

export function Scroller<Row extends { key: string }>({ feed, rows, draw, asked }: Props<Row>): ReactNode {
  const w = useWords();
  const element = useRef<HTMLElement | null>(null);
  const last = useRef({ top: 0, gap: 0 });
  const hand = useRef({ at: Number.NEGATIVE_INFINITY, down: false });
  const [unfolded] = useState(() => new Set<string>());
  const [away, setAway] = useState(false);
  const [topRow, setTopRow] = useState<number | null>(null);
  const [start, setStart] = useState({ rows, index: ORIGIN });
  if (rows[0]?.key !== start.rows[0]?.key) setStart({ rows, index: start.index - addedBefore(start.rows, rows) });

  useEffect(() => {
    const nearTop = rows.length === 0 || (topRow !== null && topRow - start.index < ROWS_AHEAD);
    if (nearTop) void feed.earlier();
  }, [feed, rows, topRow, start.index]);

  const follow = (following: boolean): void => {
    feed.following = following;
    setAway(!following);
  };
  const keepUp = (): void => {
    if (feed.following) element.current?.scrollTo({ top: element.current.scrollHeight });
  };
  const toEnd = (): void => {
    follow(true);
    keepUp();
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is meant to run only when `asked` changes
  useEffect(toEnd, [asked]);
  const onScroll = ({ currentTarget: list }: UIEvent<HTMLElement>): void => {
    const gap = gapBelow(list);
    // The list also moves up by itself as rows are measured, and new output may widen the gap in the same frame.
    const up = Math.min(last.current.top - list.scrollTop, gap - last.current.gap);
    const handled = hand.current.down || performance.now() - hand.current.at < GESTURE_MS;
    if (gap < AT_END_PX) follow(true);
    else if (up > (handled ? 0 : JUMP_PX)) follow(false);
    else if (!handled) keepUp();
    last.current = { top: list.scrollTop, gap };
  };
  const gesture = (down: boolean) => (): void => {
    hand.current = { at: performance.now(), down };
  };
  // What the user unfolds or opens must stay where they can read it.
  const onClick = ({ target, currentTarget: list }: MouseEvent<HTMLElement>): void => {
    // A row that is scrolled out of sight would take its dialog with it.
    if ((target as Element).closest("[aria-haspopup]")) follow(false);
    if (!(target as Element).closest("[aria-expanded]")) return;
    feed.following = false;
    requestAnimationFrame(() => requestAnimationFrame(() => follow(gapBelow(list) < AT_END_PX)));
  };

  return (
    <div className="scroller">
      <Unfolded value={unfolded}>
        <Virtuoso
          role="region"
          aria-label={w.tabs.transcript}
          data={rows}
          firstItemIndex={start.index}
          initialTopMostItemIndex={{ index: "LAST", align: "end" }}
          alignToBottom
          increaseViewportBy={600}
          skipAnimationFrameInResizeObserver
          computeItemKey={(_, row) => row.key}
          itemContent={(_, row) => <div className="line">{draw(row)}</div>}
          rangeChanged={({ startIndex }) => setTopRow(startIndex)}
          scrollerRef={(scroller) => {
            element.current = scroller as HTMLElement | null;
          }}
          onScroll={onScroll}
          onWheel={gesture(false)}
          onTouchMove={gesture(false)}
          onKeyDown={gesture(false)}
          onPointerDown={gesture(true)}
          onPointerUp={gesture(false)}
          onPointerCancel={gesture(false)}
          onClick={onClick}
          totalListHeightChanged={() => requestAnimationFrame(keepUp)}
          atBottomStateChange={keepUp}
        />
      </Unfolded>
      {away && (
        <button type="button" className="button to-end" onClick={toEnd}>
          <ArrowDown />
          {w.transcript.latest}
        </button>
      )}
    </div>
  );
}
