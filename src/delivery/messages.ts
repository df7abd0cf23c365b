// The messages of the commits that `merge` makes. Of several, the first that the commit-msg hook accepts is taken.

import { withoutOurTrailers, withTrailers } from "../core/goal/commits.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import { bullets, paragraphs } from "../core/words.ts";
import { readCommits } from "../git/commit.ts";
import { COPY_TRAILER } from "../git/copies.ts";
import { userGit } from "../git/repository/read.ts";
import type { Delivery } from "./prepare.ts";

const CREDIT = /^(Signed-off-by|Co-authored-by): /i;

/** The subject is git's own, which commitlint and its like let pass. */
export function mergeMessages(delivery: Delivery, into: string, given: string | undefined): string[] {
  const { plan, part, name } = delivery;
  const ours = paragraphs(
    `Merge branch '${part.through ? plan.branch.name : name}' into ${into}`,
    titleOf(delivery),
    bullets(part.goals.map((id) => `${id}: ${goalOf(plan, id).title}`)),
  );
  return [withTrailers(given ?? ours, [`Steadyhand-Plan: ${plan.id}`])];
}

/** One commit's message is kept. Those of several follow the plan's title or, failing that, the first one's subject. */
export async function squashMessages(delivery: Delivery, onto: string, given: string | undefined): Promise<string[]> {
  const { root, plan, commit } = delivery;
  const commits = await readCommits(userGit(root), ["--reverse", "--topo-order", "--no-merges", commit, `^${onto}`]);
  const messages = commits.map(({ message }) => withoutOurTrailers(message));
  const titled = messages.length === 1 ? [] : [joinMessages([titleOf(delivery), ...messages])];
  const candidates = given ? [given] : [...titled, joinMessages(messages)].filter(Boolean);
  return candidates.map((text) => withTrailers(text, [`Steadyhand-Plan: ${plan.id}`, ...copyTrailers(delivery)]));
}

/** The first gives the subject. Those who are credited are named once, at the end. */
export function joinMessages(messages: string[]): string {
  if (messages.length < 2) return messages[0] ?? "";
  const lines = messages.map((message) => message.split("\n"));
  const texts = lines.map((own) => own.filter((line) => !CREDIT.test(line)).join("\n"));
  const credits = new Set(lines.flat().filter((line) => CREDIT.test(line)));
  return withTrailers(paragraphs(...texts.map((text, index) => (index > 0 ? "* " : "") + text.trim())), [...credits]);
}

export function copyTrailers({ commit, part }: Delivery): string[] {
  return [...new Set([part.commit, commit])].map((id) => `${COPY_TRAILER}: ${id}`);
}

function titleOf({ plan, part }: Delivery): string {
  return `${plan.title}${part.through ? `, through ${part.through}` : ""}`;
}
