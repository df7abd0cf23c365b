// demo: the real loop on a sample repository in a temporary folder.

import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import { chooseRoles, listAgents } from "../../agents/catalog.ts";
import { preparePlan, storePlan } from "../../app/plans/create-plan.ts";
import { type Context, currentContext } from "../../app/process/context.ts";
import { writeReport } from "../../app/views/report.ts";
import { loadHomeConfig } from "../../config/load.ts";
import { hasWork } from "../../core/plan/next.ts";
import { type PlanView, viewPlan } from "../../core/views/status.ts";
import { shellQuoted } from "../../core/words.ts";
import { BRIEF, createSample } from "../../demo/sample.ts";
import { git } from "../../git/git.ts";
import { SELF } from "../../system/self.ts";
import { DATABASE_URL, databaseUrl } from "../../system/shared-store.ts";
import { stripControl } from "../../system/text.ts";
import { type Printing, print, progressStream } from "../output.ts";
import { withStore } from "../with-store.ts";
import { runPrepared } from "./start.ts";

export async function demo(options: Printing & { agent?: string; web?: boolean }): Promise<void> {
  const { agent = "scripted" } = options;
  if (options.agent !== undefined) requireAgent(currentContext(), agent);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "steadyhand-demo-")));
  const context = { ...currentContext(), cwd: join(folder, "slugify") };
  const shared = databaseUrl() !== null;
  if (options.agent === undefined) {
    delete process.env[DATABASE_URL]; // it has a home of its own, and leaves nothing among a team's plans
    context.home = join(folder, "home");
    mkdirSync(context.home, { mode: 0o700 });
    const agents = {
      scripted: { command: SELF.command, args: [...SELF.args, "demo-agent", ...(options.web ? ["--slow"] : [])] },
    };
    writeFileSync(join(context.home, "config.json"), JSON.stringify({ agents }));
  }
  await createSample(context.cwd, agent);
  if (databaseUrl()) {
    await git(["clone", "--bare", context.cwd, "origin.git"], { cwd: folder });
    await git(["remote", "add", "--fetch", "origin", join(folder, "origin.git")], { cwd: context.cwd });
  }
  const prepared = await preparePlan(context, { text: BRIEF, source: "brief.md" });
  progressStream(options).write(
    options.agent === undefined
      ? "The agent in this demo is scripted: it calls no model. The loop, git and the checks are real.\n\n"
      : `This demo uses ${agent}, and spends its quota.\n\n`,
  );
  if (options.web) {
    const { id } = await withStore(context, { create: true }, (store) => storePlan(context, store, prepared, false));
    const { serveFrom } = await import("./serve.ts");
    await serveFrom(context, { ...options, port: 0, host: "127.0.0.1", path: `/plans/${id}` });
    await pauseIfUnfinished(context, id);
    return;
  }
  const view = await pauseIfUnfinished(context, (await runPrepared(context, prepared, { ...options, yes: true })).id);
  const report = await withStore(context, { create: false }, async (store) =>
    writeReport({ ...context, store }, (await store.plans.read(view.id)).plan, view),
  );
  const home =
    options.agent === undefined ? `${shared ? `${DATABASE_URL}= ` : ""}STEADYHAND_HOME=${context.home} ` : "";
  // In a clone, the demo comes before the install.
  const isInstalled = which.sync("steadyhand", { nothrow: true }) !== null;
  const self = isInstalled ? "steadyhand" : [SELF.command, ...SELF.args].map(shellQuoted).join(" ");
  print(options, view, () => `\n${stripControl(report)}\nTo look around:\n  cd ${context.cwd}\n  ${home}${self} log`);
}

/** Before the sample's config names it, so that a refusal does not point at a file which the user never wrote. */
function requireAgent({ home, env }: Context, name: string): void {
  chooseRoles(listAgents(loadHomeConfig(home).agents, home, env), { owner: [name] });
}

/** The next `serve` would take up a demo that was cut off, and spend quota on it. */
function pauseIfUnfinished(context: Context, id: string): Promise<PlanView> {
  return withStore(context, { create: false }, async ({ plans }) => {
    if (hasWork((await plans.read(id)).plan)) await plans.commit(id, { type: "pause", by: "user" });
    return viewPlan(await plans.read(id));
  });
}
