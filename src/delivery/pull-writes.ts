// The writes to a pull request that `merge --pr` and work items share. Each can be made again, and then changes nothing.

import type { Pull } from "../core/items/tracker.ts";
import { type Forge, type Head, nullOnStatus } from "./forges/forge.ts";
import { updatedBody } from "./pull-body.ts";
import { type PullContent, partsOf, STATUS_NAME, summaryOf } from "./pull-text.ts";

/** A closed one is ours only if it has our commit, since the branch's name may have been used before. */
export async function findPull(forge: Forge, head: Head, base: string, commit: string): Promise<Pull | undefined> {
  const pulls = (await forge.pullsFrom(head)).filter((pull) => pull.base === base);
  return pulls.find(({ state }) => state === "open") ?? pulls.find(({ headCommit }) => headCommit === commit);
}

/** It is read just before, since a person may be editing it. */
export async function describePull(forge: Forge, number: number, content: PullContent): Promise<void> {
  const parts = partsOf(content);
  const { body } = await forge.pull(number);
  const updated = updatedBody(body, parts);
  if (updated !== body) await forge.editPull(number, updated);
}

export async function hasStatus(forge: Forge, commit: string, content: PullContent): Promise<boolean> {
  return (await forge.jobs(commit)).some(({ name, summary }) => name === STATUS_NAME && summary === summaryOf(content));
}

/** Returns a notice if the token may not set one, as from a fork. */
export async function setStatus(
  forge: Forge,
  commit: string,
  url: string,
  content: PullContent,
): Promise<string | undefined> {
  const set = await forge
    .setStatus(commit, { name: STATUS_NAME, summary: summaryOf(content), url })
    .catch(nullOnStatus(403, 404));
  return set === null ? "No commit status carries the proof, since the token may not set one there." : undefined;
}
