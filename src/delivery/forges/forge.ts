// What steadyhand needs of one repository on a forge. Every call rejects with FORGE_FAILED.

import { Failure, hasCode } from "../../core/errors.ts";
import type { Access, Issue, IssueEvent, Job, JobFailure, Pull, Remark, Thread } from "../../core/items/tracker.ts";

export interface Forge {
  /** Null for a token that is an app's, and no account's. */
  me(): Promise<string | null>;
  defaultBranch(): Promise<string>;
  mayWrite(login: string): Promise<Access>;

  /** Those that are open, oldest first. */
  labelledIssues(label: string): Promise<Issue[]>;
  /** Issues and pull requests that were updated at that time or later. */
  changedSince(at: number): Promise<Issue[]>;
  issue(number: number): Promise<Issue>;
  /** Oldest first. */
  events(issue: number): Promise<IssueEvent[]>;
  /** When its text was last changed. Null if it never was. */
  editedAt(issue: Issue): Promise<number | null | "unknown">;

  /** Of an issue or a pull request, oldest first. */
  comments(number: number): Promise<Remark[]>;
  /** The reviews that were submitted, and their comments on lines. */
  reviews(pull: number): Promise<Remark[]>;
  comment(number: number, body: string): Promise<Remark>;
  editComment(id: number, body: string): Promise<Remark>;
  reply(pull: number, thread: Thread, body: string): Promise<void>;
  /** Deletes a comment or a reply of ours from that issue or pull request. */
  remove(number: number, remark: Remark): Promise<void>;

  /** The open ones from that branch, and at least those that were closed lately. */
  pullsFrom(head: Head): Promise<Pull[]>;
  pull(number: number): Promise<Pull>;
  openPull(head: Head, base: string, title: string, body: string): Promise<Pull>;
  editPull(number: number, body: string): Promise<void>;

  /** The latest of each name, with commit statuses among them. */
  jobs(commit: string): Promise<Job[]>;
  failureOf(commit: string, job: Job): Promise<JobFailure>;
  /** Gives the commit a status that passes. */
  setStatus(commit: string, status: { name: string; summary: string; url: string }): Promise<void>;
}

export interface Head {
  /** As "owner/name". It differs from the forge's own for a fork. */
  repository: string;
  branch: string;
}

export interface ForgeAddress {
  apiUrl: string;
  /** As "owner/name". */
  repository: string;
  token: string;
  /** Those who write, by the user's word. It counts only where the forge does not tell. */
  maintainers?: string[];
  signal: AbortSignal;
  progress(text: string): void;
}

export const REQUEST_MS = 60_000;
const MOVED = ' It has moved: correct the address of your remote, or "apiUrl".';

/** `status` is null if no answer came. */
export function forgeFailure(request: string, status: number | null, said: string): Failure {
  const advice = {
    301: MOVED,
    307: MOVED,
    401: " The token is wrong, or has expired.",
    404: " Either it is not there, or the token may not see it.",
  };
  const outcome = status === null ? "got no answer" : `was answered with ${status}`;
  const words = said.replace(/\s+/g, " ").trim().replace(/\.$/, "").slice(0, 300);
  const message = `${request} ${outcome}: ${words}.${advice[status as keyof typeof advice] ?? ""}`;
  return new Failure("FORGE_FAILED", message, { details: { status } });
}

/** For `catch`: null if the forge answered with one of these. Any other error is thrown again. */
export function nullOnStatus(...statuses: number[]): (error: unknown) => null {
  return (error) => {
    if (hasCode(error, "FORGE_FAILED") && statuses.includes(Number(error.details.status))) return null;
    throw error;
  };
}
