// Lists, adds and removes the tips of the repository that a folder is in.

import { Failure } from "../../core/errors.ts";
import { asTip, rankTips, type Tip } from "../../core/goal/tips.ts";
import { LONGEST_TIP } from "../../core/goal/tool-schemas.ts";
import { openMirror } from "../../git/open-mirror.ts";
import { findRepository, inspectRepository } from "../../git/repository/read.ts";
import type { Store } from "../../store/store.ts";
import { createMasker } from "../../system/secrets/masking.ts";
import { iso } from "../../system/time-formats.ts";
import { findAgentFiles } from "../../worker/agent-files.ts";
import { rememberRepository } from "../../worker/relocate.ts";
import { settingsWithoutRoles } from "../plans/create-plan.ts";
import { type Context, currentRepository } from "../process/context.ts";
import { secretsFor } from "../process/host.ts";

export interface TipView extends Omit<Tip, "at"> {
  at: string;
  /** Planners and owners get it. False once others have used up the room in a prompt. */
  given: boolean;
}

export async function listTips(context: Context, store: Store): Promise<TipView[]> {
  return viewTips(store, (await currentRepository(context, store)).id);
}

/** The same text twice is one tip. */
export async function addTip(context: Context, store: Store, said: string): Promise<TipView> {
  requireUser(context);
  const found = await findRepository(context.cwd, context.home);
  const { copy, folder } = settingsWithoutRoles(context, found.path);
  const { head } = await inspectRepository(found.path, folder);
  const repo = await rememberRepository({ home: context.home, store }, found);
  const mirror = openMirror(context.home, repo, "none");
  await mirror.adopt(head, `bases/${head}`);
  const copied = [...copy, ...(await findAgentFiles(repo.path, folder))];
  const secrets = await secretsFor(context, repo.path, copied, { mirror, commit: head });

  const text = asTip(createMasker(secrets).clean(said));
  if (text === "") throw new Failure("BAD_USAGE", "The tip is empty. Give its text.");
  if (text.length > LONGEST_TIP) {
    throw new Failure(
      "TOO_LARGE",
      `A tip may have ${LONGEST_TIP} characters, and this has ${text.length}. Shorten it.`,
    );
  }
  const tip = await store.tips.add(repo.id, text);
  return { ...tip, at: iso(tip.at), given: true };
}

export async function removeTip(context: Context, store: Store, id: string): Promise<TipView> {
  requireUser(context);
  const repo = await currentRepository(context, store);
  const tip = (await viewTips(store, repo.id)).find((each) => each.id === id);
  if (!tip)
    throw new Failure("NOT_FOUND", `${repo.path} has no tip with the id "${id}". \`steadyhand tips\` lists them.`);
  await store.tips.remove(repo.id, id);
  return { ...tip, given: false };
}

async function viewTips(store: Store, repo: string): Promise<TipView[]> {
  return rankTips(await store.tips.list(repo)).map((tip) => ({ ...tip, at: iso(tip.at) }));
}

/** An agent has a shell, and its tips must wait until its goal lands. */
function requireUser({ env }: Context): void {
  if (!env.STEADYHAND_SESSION || !env.STEADYHAND_PLAN) return;
  throw new Failure("USER_ONLY", "Only the user can change tips this way. Give yours with your `report` tool.");
}
