// The user's comments on lines: how they are kept until they are sent, where they stand, and how they read as one text.

import { useMemo } from "react";
import { block, code, paragraphs } from "../../src/core/words.ts";
import type { Changes } from "../api/types.ts";
import { draftText, randomId, useDraft } from "../drafts.ts";
import { shortCommit } from "../words/format.ts";
import { type Line, numberOf } from "./lines.ts";

export interface Comment {
  id: string;
  /** The commit that has the line as the user saw it. For a line that the change removes, that is the one before. */
  commit: string;
  path: string;
  line: number;
  removed: boolean;
  code: string;
  text: string;
}

export type Range = Pick<Changes, "from" | "to">;

export interface CommentActions {
  /** Returns the new comment's id. */
  add(range: Range, path: string, line: Line): string;
  edit(id: string, text: string): void;
  /** One that was edited since stays. */
  remove(comments: readonly Comment[]): void;
}

const LONGEST_QUOTE = 300;

function parse(stored: string): Comment[] {
  return stored ? JSON.parse(stored) : [];
}

/** Those on one goal's diffs or, with no goal, on the plan's. */
export function useComments(plan: string, goal: string | null): [Comment[], CommentActions] {
  const name = `comments.${plan}.${goal ?? ""}`;
  const [stored] = useDraft(name);
  return [useMemo(() => parse(stored), [stored]), useMemo(() => actionsOn(name), [name])];
}

function actionsOn(name: string): CommentActions {
  const draft = draftText(name);
  const update = (change: (all: Comment[]) => Comment[]): void => {
    const all = change(parse(draft.get()));
    draft.set(all.length > 0 ? JSON.stringify(all) : "");
  };
  return {
    add({ from, to }, path, line) {
      const [id, removed] = [randomId(), line.kind === "remove"];
      const where = { commit: removed ? from : to, path, line: numberOf(line), removed };
      update((all) => [...all, { id, ...where, code: line.text.slice(0, LONGEST_QUOTE), text: "" }]);
      return id;
    },
    edit: (id, text) => update((all) => all.map((one) => (one.id === id ? { ...one, text } : one))),
    remove: (gone) =>
      update((all) => all.filter((one) => !gone.some(({ id, text }) => one.id === id && one.text === text))),
  };
}

export function isOn({ commit, removed }: Comment, { from, to }: Range): boolean {
  return commit === (removed ? from : to);
}

/** A comment that was made on another commit is put under a line only if no other line reads the same. */
export function lineOf(comment: Comment, lines: Line[], range: Range): Line | undefined {
  const ofItsSide = lines.filter(({ kind }) => kind !== "gap" && (kind === "remove") === comment.removed);
  if (isOn(comment, range)) return ofItsSide.find((line) => numberOf(line) === comment.line);
  const same = ofItsSide.filter(({ text }) => text.slice(0, LONGEST_QUOTE) === comment.code);
  return same.length === 1 ? same[0] : undefined;
}

/** Each comment names its commit and quotes its line, so it means the same however the work has moved on. */
export function asRevision(heading: string, comments: readonly Comment[]): string {
  const inOrder = comments.toSorted((one, other) => one.path.localeCompare(other.path) || one.line - other.line);
  const each = inOrder.map(({ commit, path, line, removed, code: quoted, text }) =>
    paragraphs(
      `${code(`${path}:${line}`)} @ ${shortCommit(commit)}`,
      removed ? block(`-${quoted}`, "diff") : block(quoted),
      text.trim(),
    ),
  );
  return paragraphs(heading, ...each);
}
