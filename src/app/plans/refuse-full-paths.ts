// Refuses, at each door, a check or a setup that would use another checkout's files in place of the commit's.

import { join } from "node:path";
import { findWrongTree, type Scope } from "../../checkouts/wrong-tree.ts";
import { REPO_CONFIG } from "../../config/folders.ts";
import { type ErrorCode, Failure } from "../../core/errors.ts";
import type { UserCommand } from "../../core/plan/commands.ts";
import type { Plan } from "../../core/plan/state.ts";
import { checksBroughtBy } from "../../core/proof/full-paths.ts";
import type { Context } from "../process/context.ts";

/** `lead` opens the message, and says where the commands come from. */
export async function requireRightTree(
  { home }: Context,
  project: Scope,
  commands: readonly string[],
  code: ErrorCode,
  lead: string,
): Promise<void> {
  const why = await findWrongTree(home, project, commands);
  if (why) throw new Failure(code, `${lead}: ${why}`);
}

export function requireRightTreeInConfig(
  context: Context,
  project: Scope & { settings: { setup?: string | null; checks: string[] } },
): Promise<void> {
  const { setup, checks, folder = "" } = project.settings;
  const file = join(project.repo.path, folder, REPO_CONFIG);
  return requireRightTree(context, project, [setup ?? "", ...checks], "BAD_CONFIG", file);
}

export function requireRightTreeInChange(context: Context, plan: Plan, command: UserCommand): Promise<void> {
  const code = command.type === "steer" ? "BAD_STEER" : "BAD_BRIEF";
  return requireRightTree(context, plan, checksBroughtBy(command, plan), code, "Nothing was changed");
}
