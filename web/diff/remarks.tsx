// What stands among a diff's lines: a finding or a hint, and a comment of the user's.

import { X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import type { Note } from "../api/types.ts";
import { Cell, useCell } from "../cell.ts";
import { Markdown } from "../ui/markdown.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";
import { type Comment, type CommentActions, isOn, type Range } from "./comments.ts";

/** The comment that is being written. It gets the focus back if a new commit moves it. */
export const writing = new Cell<string | null>(null);

/** `number` is its place in the order of jumps. */
export type NumberedNote = Note & { number: number };

/** One that is `apart` does not stand under its line, so it says which that is. */
export function NoteView({ note, apart }: { note: NumberedNote; apart?: boolean }): ReactNode {
  const w = useWords();
  const { kind, goal, round, agent, path, line, code, changed, text } = note;
  return (
    <div
      className={`finding stack tight ${kind === "hint" ? "probe" : ""} ${changed ? "outdated" : ""}`}
      tabIndex={-1}
      data-note={note.number}
    >
      <div className="facts">
        <strong>{w.diff[kind]}</strong>
        <span>{[goal, w.rounds.round(round), agent].filter(Boolean).join(" · ")}</span>
        {apart && path && <span className="mono">{line ? `${path}:${line}` : path}</span>}
        {changed && <span>{line === null ? w.diff.lineGone : w.diff.lineChanged}</span>}
      </div>
      {(apart || changed) && code && <pre>{code.trim()}</pre>}
      <Markdown text={text} />
    </div>
  );
}

interface CommentProps {
  comment: Comment;
  range: Range;
  actions: CommentActions;
  apart?: boolean;
}

export function CommentBox({ comment, range, actions, apart }: CommentProps): ReactNode {
  const w = useWords().diff;
  const { id, commit, path, line, code, text } = comment;
  const box = useRef<HTMLTextAreaElement>(null);
  const isWritten = useCell(writing) === id;
  useEffect(() => {
    if (!isWritten || !box.current || box.current === document.activeElement) return;
    box.current.focus();
    box.current.setSelectionRange(box.current.value.length, box.current.value.length);
  }, [isWritten]);

  const backToLine = (): void => {
    const above = box.current?.closest("tr")?.previousElementSibling ?? box.current?.closest(".file");
    above?.querySelector("button")?.focus();
  };
  const remove = (): void => {
    backToLine();
    actions.remove([comment]);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
    if (text.trim() === "") remove();
    else backToLine();
  };
  return (
    <div className="comment stack tight">
      <div className="facts">
        <strong>{w.unsent}</strong>
        {apart && <span className="mono">{`${path}:${line}`}</span>}
        {!isOn(comment, range) && <span>{w.madeOn(shortCommit(commit))}</span>}
        <span className="grow" />
        <button type="button" className="button plain icon" aria-label={w.removeComment} onClick={remove}>
          <X />
        </button>
      </div>
      {apart && <pre>{code.trim()}</pre>}
      <textarea
        ref={box}
        rows={2}
        aria-label={w.commentAt(`${path}:${line}`)}
        value={text}
        onChange={({ target }) => actions.edit(id, target.value)}
        onKeyDown={onKeyDown}
        onFocus={() => writing.set(id)}
        onBlur={() => writing.get() === id && writing.set(null)}
      />
    </div>
  );
}
