// A whole diff: a bar that stays in view, the list of its files, and each file.

import { ChevronDown, ChevronUp, List } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useSearchParams } from "wouter";
import type { Changes, PlanView } from "../api/types.ts";
import { Counts } from "../goal/marks.tsx";
import { useWords } from "../words/index.ts";
import { useComments } from "./comments.ts";
import { FileHeader, FileMarks, FileView, loadSwitch, openSwitch } from "./file-view.tsx";
import { fileIn, useKeptPlace, useSwitches } from "./place.ts";
import { CommentBox, NoteView, type NumberedNote } from "./remarks.tsx";
import { SendBack } from "./send-back.tsx";

/** A diff with no more changed lines than this is drawn whole. */
const FEW_LINES = 600;
/** Stands for the path of what is about no changed file. */
const ELSEWHERE = "";
const NONE: never[] = [];

interface Props {
  plan: PlanView;
  changes: Changes;
  /** Tells this diff from others, and stays the same when its work is saved again. */
  name: string;
}

export function DiffView({ plan, changes, name }: Props): ReactNode {
  const w = useWords();
  const { goal, from, to, files } = changes;
  const root = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLElement>(null);
  const range = useMemo(() => ({ from, to }), [from, to]);
  const [comments, actions] = useComments(plan.id, goal);
  const [switches, setSwitch] = useSwitches(name);
  const place = useKeptPlace(name, root, `${from} ${to} ${changes.notes.length}`);
  const [current, setCurrent] = useState<number | null>(null);

  const fileOf = useMemo(() => fileFinder(changes), [changes]);
  const notes = useMemo(() => inOrder(changes), [changes]);
  const notesIn = useMemo(() => groupBy(notes, ({ path }) => fileOf(path)), [notes, fileOf]);
  const commentsIn = groupBy(comments, ({ path }) => fileOf(path));
  const remarksIn = (path: string): number => (notesIn.get(path)?.length ?? 0) + (commentsIn.get(path)?.length ?? 0);
  const isOpen = (path: string): boolean => switches.get(openSwitch(path)) ?? true;
  const [added = 0, removed = 0] = (["added", "removed"] as const).map((figure) =>
    files.reduce((sum, file) => sum + file[figure], 0),
  );

  const toFile = (path: string): void => {
    flushSync(() => setSwitch(openSwitch(path), true));
    const file = fileIn(root.current, path);
    file?.scrollIntoView({ block: "start" });
    file?.querySelector("button")?.focus({ preventScroll: true });
  };
  const toNote = (note: NumberedNote | undefined): void => {
    if (!note) return;
    setCurrent(note.number);
    flushSync(() => setSwitch(openSwitch(fileOf(note.path)), true));
    const element = root.current?.querySelector<HTMLElement>(`[data-note="${note.number}"]`);
    element?.scrollIntoView({ block: "center" });
    element?.focus({ preventScroll: true });
  };
  const jump = (step: 1 | -1): void =>
    toNote(notes.at(current === null ? Math.min(step, 0) : (current + step) % notes.length));
  const toList = (): void => {
    list.current?.scrollIntoView({ block: "center" });
    list.current?.querySelector("button")?.focus({ preventScroll: true });
  };
  useAskedFile((path) => (notesIn.has(path) ? toNote(notesIn.get(path)?.[0]) : toFile(fileOf(path))));

  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    if (!(target instanceof HTMLElement) || target.closest("textarea, dialog") || ctrlKey || metaKey || altKey) return;
    if (key === "n" || key === "p") jump(key === "n" ? 1 : -1);
    else if (key === "f") toList();
    else if (key === "ArrowDown" || key === "ArrowUp") moveAmong(root.current, target, event);
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the controls in it
    <div ref={root} className="changes stack" onKeyDown={onKeyDown}>
      <div className="diff-bar">
        <button type="button" className="button plain" title={`${w.diff.list} (f)`} onClick={toList}>
          <List />
          {w.diff.files(files.length)}
        </button>
        <Counts added={added} removed={removed} />
        <span className="grow" />
        {notes.length > 0 && <Jumps current={current} total={notes.length} jump={jump} />}
        <SendBack plan={plan} changes={changes} comments={comments} actions={actions} />
      </div>
      <nav ref={list} className="file-list list" aria-label={w.diff.list}>
        {files.map((file, index) => (
          <button key={file.path} type="button" tabIndex={index === 0 ? 0 : -1} onClick={() => toFile(file.path)}>
            <span className="mono grow">{file.path}</span>
            <FileMarks file={file} remarks={remarksIn(file.path)} />
          </button>
        ))}
      </nav>
      <p className="muted small">{w.diff.help}</p>
      {remarksIn(ELSEWHERE) > 0 && (
        <section className="file" aria-label={w.diff.elsewhere} data-path={ELSEWHERE}>
          <FileHeader open={isOpen(ELSEWHERE)} onToggle={() => setSwitch(openSwitch(ELSEWHERE), !isOpen(ELSEWHERE))}>
            <span className="grow">{w.diff.elsewhere}</span>
          </FileHeader>
          {isOpen(ELSEWHERE) && notesIn.get(ELSEWHERE)?.map((note) => <NoteView key={note.number} note={note} apart />)}
          {isOpen(ELSEWHERE) &&
            commentsIn
              .get(ELSEWHERE)
              ?.map((comment) => (
                <CommentBox key={comment.id} comment={comment} range={range} actions={actions} apart />
              ))}
        </section>
      )}
      {files.map((file) => (
        <FileView
          key={file.path}
          plan={plan.id}
          range={range}
          file={file}
          notes={notesIn.get(file.path) ?? NONE}
          comments={commentsIn.get(file.path) ?? NONE}
          actions={actions}
          open={isOpen(file.path)}
          loaded={switches.get(loadSwitch(file.path)) ?? false}
          setSwitch={setSwitch}
          whole={added + removed <= FEW_LINES}
          place={place?.path === file.path ? place : null}
        />
      ))}
    </div>
  );
}

function Jumps({
  current,
  total,
  jump,
}: {
  current: number | null;
  total: number;
  jump(step: 1 | -1): void;
}): ReactNode {
  const w = useWords().diff;
  return (
    <span className="with-icon">
      <span className="muted small figure" role="status">
        {current === null || current >= total ? w.notes(total) : `${current + 1} / ${total}`}
      </span>
      <button
        type="button"
        className="button icon"
        aria-label={w.previous}
        title={`${w.previous} (p)`}
        onClick={() => jump(-1)}
      >
        <ChevronUp />
      </button>
      <button type="button" className="button icon" aria-label={w.next} title={`${w.next} (n)`} onClick={() => jump(1)}>
        <ChevronDown />
      </button>
    </span>
  );
}

/** The arrow keys go from line to line, and from one name in the list to the next. */
function moveAmong(root: HTMLElement | null, from: HTMLElement, event: KeyboardEvent): void {
  const selector = [".numbers", ".file-list button"].find((one) => from.matches(one));
  if (!root || !selector) return;
  event.preventDefault();
  const all = [...root.querySelectorAll<HTMLElement>(selector)];
  const next = all[all.indexOf(from) + (event.key === "ArrowDown" ? 1 : -1)];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

/** Follows a link's `file`, and takes it out of the address, so that Back returns to where the user went from there. */
function useAskedFile(go: (path: string) => void): void {
  const [search, setSearch] = useSearchParams();
  const path = search.get("file");
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is meant to run only when another file is asked for
  useEffect(() => {
    if (path === null) return;
    const frame = requestAnimationFrame(() => {
      go(path);
      setSearch([...search].filter(([name]) => name !== "file") as [string, string][], { replace: true });
    });
    return () => cancelAnimationFrame(frame);
  }, [path]);
}

/** Gives the path of the changed file that has, or had, a path. */
function fileFinder({ files }: Changes): (path: string | null) => string {
  const now = new Map<string | null, string>(files.map(({ oldPath, path }) => [oldPath, path]));
  for (const { path } of files) now.set(path, path);
  return (path) => now.get(path) ?? ELSEWHERE;
}

/** From the top of the diff to its end. */
function inOrder(changes: Changes): NumberedNote[] {
  const fileOf = fileFinder(changes);
  const places = new Map(changes.files.map(({ path }, index) => [path, index]));
  const placeOf = (path: string | null): number => places.get(fileOf(path)) ?? -1;
  return changes.notes
    .toSorted((one, other) => placeOf(one.path) - placeOf(other.path) || (one.line ?? 0) - (other.line ?? 0))
    .map((note, number) => ({ ...note, number }));
}

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}
