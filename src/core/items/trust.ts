// Whose word counts. Anyone can write in a public tracker, so only people with write access start work or steer it.

import { isPlainYes } from "../goal/questions.ts";
import type { ItemState } from "./state.ts";
import { type Access, type Issue, type IssueEvent, isSameLabel, marksOf, type Remark } from "./tracker.ts";

export function lastLabelling(events: IssueEvent[], label: string): IssueEvent | undefined {
  return events.findLast((event) => event.kind === "labelled" && isSameLabel(event.label, label));
}

export interface LabelledIssue {
  issue: Issue;
  events: IssueEvent[];
  labelling: IssueEvent;
  labeller: Access;
  author: Access;
  /** When its text was last changed. Null if it never was. */
  editedAt: number | null | "unknown";
}

/** "ignored": nothing is said on the issue, since an outsider must not be able to cause even that. */
export type Admission = { kind: "admitted" } | { kind: "ignored" | "refused"; why: string };

export function admit({ issue, events, labelling, labeller, author, editedAt }: LabelledIssue): Admission {
  if (labeller !== true) return { kind: "ignored", why: `Its label was set by ${whyUntrusted(labelling, labeller)}` };
  if (author === true) return { kind: "admitted" };
  const fix = "Read it, then take the label off and set it again.";
  const isRenamed = events.slice(events.indexOf(labelling)).some(({ kind }) => kind === "renamed");
  // Times are whole seconds, so an edit in the label's own second may have come after it.
  if (isRenamed || (typeof editedAt === "number" && editedAt >= labelling.at)) {
    return { kind: "refused", why: `The issue was edited after it was labelled. ${fix}` };
  }
  if (editedAt === "unknown" && issue.updatedAt > labelling.at) {
    return { kind: "refused", why: `The issue has changed since it was labelled, and may have been edited. ${fix}` };
  }
  return { kind: "admitted" };
}

/** Ends a sentence, as in "It was reopened by …". */
export function whyUntrusted({ actor }: Pick<IssueEvent, "actor">, access: Access): string {
  if (actor.isBot) return `${actor.login}, a bot.`;
  return access === null
    ? `${actor.login}, whose access the forge does not tell. The token of one of the repository's admins would, or name them in the forge's "maintainers" in config.json.`
    : `${actor.login}, who has no write access.`;
}

/** Whether a label calls for new work on an issue whose item is over. One that the user made by hand has seen no label. */
export function isNewLabelling({ item, plan }: ItemState, labelling: IssueEvent): boolean {
  if (item.label !== null) return labelling.id !== item.issue?.labelling;
  const ended = [item.phase, plan?.phase].find((phase) => phase && "at" in phase);
  return labelling.at > (ended && "at" in ended ? ended.at : item.createdAt);
}

/** A person wrote it. Whether it counts depends on their access. */
export function isByPerson({ author, body }: Remark): boolean {
  return !author.isBot && marksOf(body).length === 0;
}

/** Forges quote what a reply is to. */
function withoutQuotes(text: string): string {
  return text.replace(/^\s*>.*$/gm, "").trim();
}

const COURTESY = /:[\w+-]+:|\b(thank you|thanks|thx|nice|great|cool|perfect|awesome|ship it|well done|job)\b|\+1/gi;
/** Such as "/retest", which is for a bot. */
const SLASH_COMMAND = /^\/[\w-]+( [\w@-]+)?$/;

/** What a comment says as an answer to a question. Empty if it is none. */
export function answerIn({ kind, body }: Remark): string {
  const own = withoutQuotes(body);
  return kind === "comment" && !SLASH_COMMAND.test(own) ? own : "";
}

/** Whatever is not plainly a courtesy may ask for a change, and an owner reads it. */
export function asksForChange({ body, asksNothing }: Remark): boolean {
  const own = withoutQuotes(body);
  const rest = own.replace(COURTESY, "");
  return !asksNothing && !SLASH_COMMAND.test(own) && /[\p{L}\p{N}?]/u.test(rest) && !isPlainYes(rest);
}
