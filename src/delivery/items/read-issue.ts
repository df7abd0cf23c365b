// Reads an issue as a brief, with the facts that say whose words in it count.

import { createHash } from "node:crypto";
import type { Brief } from "../../app/plans/create-plan.ts";
import { parseBrief } from "../../brief/parse.ts";
import { describeComments, describeIssue } from "../../core/items/brief.ts";
import type { ItemIssue } from "../../core/items/state.ts";
import { type Access, type Account, type Issue, type IssueEvent, keyOfRemark } from "../../core/items/tracker.ts";
import { type Admission, admit, isByPerson } from "../../core/items/trust.ts";
import { count, paragraphs } from "../../core/words.ts";
import type { FoundForge } from "../forges/find-forge.ts";
import type { Forge } from "../forges/forge.ts";
import { withoutHiddenText, withoutInvisible } from "../public-text.ts";

export type AccessOf = (account: Account) => Promise<Access>;

/** Asks the forge once for each person. Make a new one for each look, since access can be taken away. */
export function accessIn(forge: Forge): AccessOf {
  const known = new Map<string, Access>();
  return async ({ login, isBot }) => {
    if (isBot) return false;
    if (!known.has(login)) known.set(login, await forge.mayWrite(login));
    return known.get(login) ?? null;
  };
}

export function keyOfIssue({ host, repository }: Pick<FoundForge, "host" | "repository">, number: number): string {
  return `${host}/${repository}#${number}`.toLowerCase();
}

export function itemIssueOf(key: string, issue: Issue, labelling: IssueEvent | null): ItemIssue {
  return {
    key,
    number: issue.number,
    url: issue.url,
    title: issue.title,
    labelling: labelling?.id ?? null,
    digest: digestOf(issue),
  };
}

export function digestOf({ title, body }: Issue): string {
  return createHash("sha256").update(`${title}\n${body}`).digest("hex");
}

/** `issue` must have been read before `events`, so that an edit which its text has cannot be missed. */
export async function admitIssue(
  forge: Forge,
  accessOf: AccessOf,
  given: { issue: Issue; events: IssueEvent[]; labelling: IssueEvent },
): Promise<Admission> {
  const [labeller, author] = [await accessOf(given.labelling.actor), await accessOf(given.issue.author)];
  const editedAt = labeller && !author ? await forge.editedAt(given.issue) : null;
  return admit({ ...given, labeller, author, editedAt });
}

export async function textOfIssue(accessOf: AccessOf, issue: Issue): Promise<{ text: string; isTrusted: boolean }> {
  const isTrusted = (await accessOf(issue.author)) === true;
  return {
    text: describeIssue(
      isTrusted ? issue : { ...issue, title: withoutInvisible(issue.title), body: withoutHiddenText(issue.body) },
      isTrusted,
    ),
    isTrusted,
  };
}

export interface IssueBrief {
  brief: Brief;
  /** The keys of all its comments so far. */
  read: string[];
  notices: string[];
}

/** Only a maintainer's own issue can state goals and checks. Throws BAD_BRIEF. */
export async function briefOfIssue(
  forge: Forge,
  accessOf: AccessOf,
  issue: Issue,
  clean: (text: string) => string,
): Promise<IssueBrief> {
  const all = await forge.comments(issue.number);
  const accesses: Access[] = [];
  for (const comment of all) accesses.push(isByPerson(comment) && (await accessOf(comment.author)));
  const comments = clean(describeComments(all.filter((_, index) => accesses[index])));
  const { isTrusted, text: raw } = await textOfIssue(accessOf, issue);
  const text = clean(raw);
  const read = isTrusted
    ? parseBrief(text, issue.url)
    : { title: clean(issue.title), context: text, checks: [], goals: [] };
  const outline = { ...read, context: paragraphs(read.context, comments) };
  const unknown = accesses.filter((access) => access === null).length;
  return {
    brief: { text: paragraphs(text, comments), source: issue.url, outline },
    read: all.map(keyOfRemark),
    notices:
      unknown > 0
        ? [`The brief leaves out ${count(unknown, "comment")} by people whose access the forge does not tell.`]
        : [],
  };
}
