// What a forge tells of issues, pull requests and CI, in one shape for every forge. Times are by the forge's clock.

export interface Account {
  login: string;
  isBot: boolean;
}

/** Whether someone may write to the repository. Null if the forge does not tell. */
export type Access = boolean | null;

export interface Issue {
  number: number;
  url: string;
  title: string;
  body: string;
  author: Account;
  labels: string[];
  isOpen: boolean;
  /** Forges number pull requests among their issues. */
  isPull: boolean;
  createdAt: number;
  updatedAt: number;
}

export interface IssueEvent {
  id: string;
  kind: "labelled" | "renamed" | "reopened";
  label: string | null;
  actor: Account;
  at: number;
}

export interface Pull {
  number: number;
  url: string;
  state: "open" | "merged" | "closed";
  body: string;
  base: string;
  headCommit: string;
  /** True only where the forge is sure. */
  conflicts: boolean;
}

/** A comment, a review's own text, or a comment on a line. */
export interface Remark {
  kind: "comment" | "review" | "line";
  id: number;
  author: Account;
  body: string;
  /** It is an approval's text, or was dismissed or resolved. */
  asksNothing: boolean;
  thread: Thread | null;
  /** On Gitea, the review that has nothing but this comment on a line. */
  onlyPartOf?: number;
  createdAt: number;
  updatedAt: number;
}

/** The remarks on one place in a diff. */
export interface Thread {
  id: string;
  path: string;
  /** Null for a whole file. */
  line: number | null;
  /** The line is one that was removed. */
  isOld: boolean;
  /** The diff up to that line. */
  hunk: string;
}

export interface Job {
  name: string;
  state: "green" | "red" | "pending";
  url: string | null;
  summary: string;
  /** Set where the forge keeps its log under this id. */
  logId?: number;
}

export interface JobFailure {
  name: string;
  summary: string;
  steps: string[];
  /** Null if the forge has none to give. */
  log: string | null;
}

export function keyOfRemark({ kind, id }: Remark): string {
  return `${kind} ${id}`;
}

/** Forges take a label's name in any letter case. */
export function isSameLabel(one: string | null, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}

export function hasLabel({ labels }: Issue, label: string): boolean {
  return labels.some((one) => isSameLabel(one, label));
}

/** Each of our comments starts with a hidden mark, by which it is known again after a crash, whoever's account it has. */
export function withMark(keys: string[], text: string): string {
  return `<!-- steadyhand ${keys.join(" ")} -->\n${text}`;
}

/** Empty for a person's text, also for one that quotes ours. */
export function marksOf(body: string): string[] {
  return /^<!-- steadyhand (.+?) -->/.exec(body)?.[1]?.split(" ") ?? [];
}
