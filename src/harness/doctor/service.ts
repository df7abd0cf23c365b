// doctor's check of the launchd service: macOS keeps some folders from it that a terminal may read.

import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Context } from "../../app/process/context.ts";
import { isFinished } from "../../core/plan/find-goals.ts";
import { findRepository } from "../../git/repository/read.ts";
import { isWithin } from "../../system/files.ts";
import { realPath } from "../../system/real-path.ts";
import { type Finding, ok, warning } from "./finding.ts";
import { withStore } from "./machine.ts";

/** From the home folder. Only the service itself could find out whether it has been let in. */
const PROTECTED = ["Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage", "/Volumes"];

export async function checkService(context: Context): Promise<Finding[]> {
  const { home, env, cwd } = context;
  const readings = await withStore(context, async ({ plans }) =>
    Promise.all((await plans.ids()).map((id) => plans.read(id))),
  );
  const here = await findRepository(cwd).catch(() => null);
  const used = [home, here?.path ?? [], ...readings.map(({ plan }) => (isFinished(plan) ? [] : plan.repo.path))].flat();
  const folders = PROTECTED.map((folder) => realPath(resolve(env.HOME || homedir(), folder)).toLowerCase());
  const denied = [...new Set(used.map(realPath))].filter((path) =>
    folders.some((folder) => isWithin(path.toLowerCase(), folder)),
  );
  if (denied.length === 0) return [ok("It needs no folder that macOS protects.")];
  return [
    warning(
      `macOS may deny the service ${denied.join(", ")}, even though your terminal is let in.`,
      `Move that to a folder such as ~/code, or give ${process.execPath} Full Disk Access in System Settings, Privacy & Security.`,
    ),
  ];
}
