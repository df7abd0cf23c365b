// One file of a diff, with each finding, hint and comment under its line.

import { ChevronRight, MessageSquare, ShieldAlert } from "lucide-react";
import { memo, type ReactNode, useCallback, useMemo } from "react";
import { useRead } from "../api/queries.ts";
import type { Diff, ReviewedFile } from "../api/types.ts";
import { Counts, Guarded } from "../goal/marks.tsx";
import { planPath, withQuery } from "../paths.ts";
import { WholeImage } from "../ui/image.tsx";
import { Await } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";
import { type Comment, type CommentActions, lineOf, type Range } from "./comments.ts";
import { type Line, linesOf } from "./lines.ts";
import { Piece } from "./piece.tsx";
import { lineAt, type Place, type SetSwitch, scrollerOf } from "./place.ts";
import { CommentBox, NoteView, type NumberedNote, writing } from "./remarks.tsx";

const LINES_A_PIECE = 25;
const PICTURE = /\.(png|jpe?g|gif|webp)$/i;
const LFS_POINTER = /^[ +-]version https:\/\/git-lfs\./m;

export const openSwitch = (path: string): string => `open ${path}`;
export const loadSwitch = (path: string): string => `load ${path}`;

interface FileProps {
  plan: string;
  range: Range;
  file: ReviewedFile;
  notes: NumberedNote[];
  comments: Comment[];
  actions: CommentActions;
  open: boolean;
  /** The user asked for its patch, which was cut. */
  loaded: boolean;
  setSwitch: SetSwitch;
  /** The diff is short, so all of it is drawn and the browser's search finds every line. */
  whole: boolean;
  /** Set if the user was in this file. */
  place: Place | null;
}

export const FileView = memo(function FileView(props: FileProps): ReactNode {
  const { file, notes, comments, open, setSwitch } = props;
  const { path, oldPath, guarded } = file;
  return (
    <section className="file" aria-label={path} data-path={path}>
      <FileHeader open={open} onToggle={() => setSwitch(openSwitch(path), !open)}>
        <span className="mono grow">{oldPath === path ? path : `${oldPath} → ${path}`}</span>
        <FileMarks file={file} remarks={notes.length + comments.length} />
      </FileHeader>
      {guarded && <Guarded change={guarded} />}
      {open && <Content {...props} />}
    </section>
  );
});

export function FileHeader({
  open,
  onToggle,
  children,
}: {
  open: boolean;
  onToggle(): void;
  children: ReactNode;
}): ReactNode {
  return (
    <header>
      <button
        type="button"
        aria-expanded={open}
        onClick={({ currentTarget }) => {
          // A name that has stuck to the top would otherwise leave the view with the lines under it.
          const [file, scroller] = [currentTarget.closest(".file"), scrollerOf(currentTarget)];
          const above = file ? file.getBoundingClientRect().top - currentTarget.getBoundingClientRect().top : 0;
          if (open && scroller && above < -1) scroller.scrollTop += above;
          onToggle();
        }}
      >
        <ChevronRight className="chevron" />
        {children}
      </button>
    </header>
  );
}

/** What a file's name has beside it, in the list and above its lines. */
export function FileMarks({ file, remarks }: { file: ReviewedFile; remarks: number }): ReactNode {
  const w = useWords();
  const { kind, guarded, binary } = file;
  const guard = guarded?.accepted ? w.goal.guardedAccepted : w.goal.guardedOpen;
  return (
    <>
      {guarded && (
        <span
          className={guarded.accepted ? "with-icon good" : "with-icon warn"}
          role="img"
          aria-label={guard}
          title={guard}
        >
          <ShieldAlert />
        </span>
      )}
      {remarks > 0 && (
        <span className="with-icon muted small figure" role="img" aria-label={w.diff.remarks(remarks)}>
          <MessageSquare />
          {remarks}
        </span>
      )}
      {kind !== "modify" && <span className="tag">{w.diff.kinds[kind]}</span>}
      {binary ? <span className="muted small figure">{w.diff.binary}</span> : <Counts {...file} />}
    </>
  );
}

function Content(props: FileProps): ReactNode {
  const w = useWords();
  const { plan, file, loaded, setSwitch } = props;
  const { path, patch, binary, bytes, tooLong } = file;
  if (PICTURE.test(path) && (binary || LFS_POINTER.test(patch ?? ""))) {
    return (
      <Lines {...props} patch="">
        <Pictures plan={plan} file={file} />
      </Lines>
    );
  }
  if (patch === null && loaded && !tooLong) return <Loaded {...props} />;
  return (
    <Lines {...props} patch={patch ?? ""}>
      <p className="muted small row">
        {patch !== null
          ? w.diff.noText
          : tooLong
            ? w.diff.tooLong(w.artifacts.size(bytes))
            : w.diff.cut(w.artifacts.size(bytes))}
        {patch === null && !tooLong && (
          <button type="button" className="button" onClick={() => setSwitch(loadSwitch(path), true)}>
            {w.diff.load}
          </button>
        )}
      </p>
    </Lines>
  );
}

function Loaded(props: FileProps): ReactNode {
  const { plan, range, file } = props;
  const route = withQuery(`${planPath(plan)}/diff`, { ...range, path: file.path, oldPath: file.oldPath });
  return (
    <Await query={useRead<Diff>(["diff", route], route)}>
      {({ diff }) => <Lines {...props} patch={diff} whole={false} />}
    </Await>
  );
}

/** `children` stand in where the patch has no lines. */
function Lines(props: FileProps & { patch: string; children?: ReactNode }): ReactNode {
  const { range, file, notes, comments, actions, whole, place, patch, children } = props;
  const lines = useMemo(() => linesOf(patch), [patch]);
  const pieces = useMemo(() => inPieces(lines), [lines]);
  const placed = useMemo(() => (place ? lineAt(place, lines)?.index : undefined), [place, lines]);
  const { path, oldPath } = file;
  const onComment = useCallback(
    (line: Line) => writing.set(actions.add(range, line.kind === "remove" ? oldPath : path, line)),
    [actions, range, path, oldPath],
  );

  const apart: ReactNode[] = [];
  const below = new Map<number, Map<number, ReactNode[]>>();
  const put = (line: Line | undefined, remark: ReactNode): void => {
    if (!line) return void apart.push(remark);
    const ofPiece = below.get(pieceOf(line.index)) ?? new Map<number, ReactNode[]>();
    below.set(pieceOf(line.index), ofPiece.set(line.index, [...(ofPiece.get(line.index) ?? []), remark]));
  };
  for (const note of notes) {
    const line = note.line === null ? undefined : lines.find(({ now }) => now === note.line);
    put(line, <NoteView key={note.number} note={note} apart={!line} />);
  }
  for (const comment of comments) {
    const line = lineOf(comment, lines, range);
    put(line, <CommentBox key={comment.id} comment={comment} range={range} actions={actions} apart={!line} />);
  }
  return (
    <>
      {apart}
      {lines.length === 0 && children}
      {pieces.map((some, index) => (
        <Piece
          key={some[0]?.index}
          lines={some}
          always={whole}
          below={below.get(index)}
          place={placed !== undefined && pieceOf(placed) === index ? placed : undefined}
          onComment={onComment}
        />
      ))}
    </>
  );
}

function pieceOf(index: number): number {
  return Math.floor(index / LINES_A_PIECE);
}

function inPieces(lines: Line[]): Line[][] {
  const length = Math.ceil(lines.length / LINES_A_PIECE);
  return Array.from({ length }, (_, index) => lines.slice(index * LINES_A_PIECE, (index + 1) * LINES_A_PIECE));
}

function Pictures({ plan, file: { path, oldId, newId } }: { plan: string; file: ReviewedFile }): ReactNode {
  const w = useWords().diff;
  const sides = [
    [w.before, oldId],
    [w.after, newId],
  ];
  return (
    <div className="pictures">
      {sides.map(
        ([side, id]) =>
          id && (
            <figure key={side}>
              <WholeImage src={`/api${planPath(plan)}/pictures/${id}`} alt={`${path}, ${side}`} />
              <figcaption className="muted small">{side}</figcaption>
            </figure>
          ),
      )}
    </div>
  );
}
