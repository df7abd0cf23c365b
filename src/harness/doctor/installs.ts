// doctor's checks of the installs: each against its manifest, and that its hooks really run and are trusted.

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { listAgents } from "../../agents/catalog.ts";
import { converse } from "../../agents/inquire.ts";
import { findProgram } from "../../agents/install.ts";
import { at, listAt, textAt } from "../../agents/json.ts";
import { findCommand } from "../../agents/locate.ts";
import type { Context } from "../../app/context.ts";
import { environmentForAgents } from "../../app/host.ts";
import { loadHomeConfig } from "../../config/load.ts";
import { asFailure } from "../../core/errors.ts";
import { count } from "../../core/words.ts";
import { VERSION } from "../../system/self.ts";
import { readBytes } from "../disk.ts";
import { json } from "../formats/json.ts";
import { sameValue } from "../formats/same.ts";
import { harnessNamed } from "../harnesses/index.ts";
import { installsHere, repair } from "../installer.ts";
import { launcherPath, shellWord } from "../launcher.ts";
import { type Install, readManifest } from "../manifest.ts";
import { isUnfinished } from "../transaction.ts";
import { installFor } from "../wanted.ts";
import { type Finding, failure, ok, warning } from "./finding.ts";

const FIX = "`steadyhand doctor --fix` does.";

export async function checkInstalls(context: Context): Promise<Finding[]> {
  if (isUnfinished(context.home))
    return [failure("An install was cut short.", `Undo it: ${FIX}`, () => repair(context, false))];
  const { current, files, entries } = readManifest(context.home);
  const [left] = [...files, ...entries];
  if (current.installs.length === 0 && left) {
    const fix =
      "Run `steadyhand uninstall` with the variable set that points the harness there, or remove them by hand.";
    return [warning(`An uninstall could not reach ${left.path}, or others like it.`, fix)];
  }
  if (current.installs.length === 0) return [ok("In no harness. `steadyhand install claude` adds it to one.")];
  const here = installsHere(context, current);
  const findings = current.installs
    .filter((install) => !here.includes(install))
    .map(({ harness, folder }) =>
      warning(
        `${harness} in ${folder} was not checked.`,
        "Run doctor with the variable set that points the harness there.",
      ),
    );
  for (const install of here) findings.push(...(await checkInstall(context, install)));
  // Harnesses that share a file find the same about it.
  return findings.filter(({ message }, index) => findings.findIndex((other) => other.message === message) === index);
}

async function checkInstall(context: Context, install: Install): Promise<Finding[]> {
  const { harness, version } = install;
  const outcome = await repair(context, true, install).catch(asFailure);
  if (outcome instanceof Error) return [failure(outcome.message, "Mend that file, and run doctor again.")];
  const { changes, copied, kept, refused } = outcome;
  const lacking = [...(copied ? [copied] : []), ...changes.map(({ path }) => path)];
  const fresh = installFor(context, harnessNamed(harness), install.model);
  const again = `\`steadyhand install ${harness}\``;
  const missing = `${harness} lacks what was installed in ${lacking.join(", ")}.`;
  const stale =
    version === VERSION
      ? `${harness} would be installed differently now: its files, or steadyhand's, have changed since.`
      : `${harness} has version ${version}, and this is ${VERSION}.`;
  const findings = [
    ...(lacking.length > 0
      ? [failure(missing, `Close the harness and put it back: ${FIX}`, () => repair(context, false, install))]
      : []),
    ...kept.map(({ path, why }) => warning(`${path}: ${why}.`, `To have ours there, remove that and run ${again}.`)),
    ...refused.map(({ path, why }) =>
      warning(`${path} is in the manifest, but ${why}.`, "Remove it by hand if you no longer want it."),
    ),
    ...(sameValue(fresh, install) ? [] : [warning(stale, `${again} updates it.`)]),
  ];
  return findings.length > 0 ? findings : [ok(`${harness} is as it was installed.`)];
}

export async function checkHooks(context: Context): Promise<Finding[]> {
  const installs = installsHere(context, readManifest(context.home).current).filter(
    ({ harness }) => harness !== "hermes",
  );
  const findings = await Promise.all(installs.map((install) => checkHook(context, install)));
  return [...findings, ...recordedProblems(context)];
}

function settingsIn(path: string): unknown {
  try {
    const text = readBytes(path)?.toString() ?? "";
    return structuredClone(json.read(text.replace(/^\ufeff/, ""), [])); // the parser's objects have no prototype
  } catch {
    return undefined; // the install's own check says why
  }
}

/** Null if it reached steadyhand, and otherwise why not. */
async function probe({ env }: Context, command: string): Promise<string | null> {
  const word = randomUUID();
  const ran = await execa("sh", ["-c", command], {
    env: { ...env, STEADYHAND_HOOK_PROBE: word },
    extendEnv: false,
    input: "{}",
    timeout: 30_000,
    reject: false,
  });
  return ran.stdout === word ? null : ran.stderr.slice(-500) || ran.shortMessage || "it gave no answer";
}

async function checkHook(context: Context, { harness, entries }: Install): Promise<Finding> {
  const command = `${shellWord(launcherPath(context.home))} hook ${harness}`;
  const hooks = entries.filter(({ at: [section] }) => section === "hooks");
  const path = hooks[0]?.path;
  const settings = path && settingsIn(path);
  // As the harness finds them, which is with the user's edits.
  const found = hooks.map((hook) => ({
    event: hook.at[1],
    commands: listAt(settings, ...hook.at)
      .flatMap((group) => listAt(group, "hooks"))
      .map((each) => textAt(each, "command") ?? "")
      .filter((text) => text.includes(command)),
  }));
  const again = `\`steadyhand install ${harness}\``;
  const absent = found.filter(({ commands }) => commands.length === 0).map(({ event }) => event);
  if (absent.length > 0)
    return failure(`${harness} finds no hook of ours for ${absent.join(", ")} in ${path}.`, `Run ${again}.`);
  for (const each of new Set([command, ...found.flatMap(({ commands }) => commands)])) {
    const why = await probe(context, each);
    const fix = each === command ? `${again} writes it again.` : `Mend \`${each}\` in ${path}.`;
    if (why !== null) return failure(`${harness}'s hook does not run: ${why}`, fix);
  }
  if (at(settings, "disableAllHooks") === true || at(settings, "hooksConfig", "enabled") === false) {
    return failure(
      `${path} turns all hooks off.`,
      "Remove that setting, or nothing stops a session from ending on a failing check.",
    );
  }
  if (harness !== "codex") return ok(`${harness}'s hook runs.`);
  const trusted = await trustedByCodex(context, command);
  const fix = "Open `/hooks` in Codex, and trust each of steadyhand's.";
  if (trusted === null) return warning("codex's hook runs, but Codex could not be asked whether you trust it.", fix);
  return trusted >= hooks.length
    ? ok("codex's hook runs, and is trusted.")
    : failure(`Codex trusts ${trusted} of our ${hooks.length} hooks, and skips the others.`, fix);
}

async function trustedByCodex(context: Context, command: string): Promise<number | null> {
  const { home, cwd } = context;
  const env = environmentForAgents(context);
  const agent = listAgents(loadHomeConfig(home).agents, home, env).find(({ preset }) => preset?.name === "codex");
  const [own, adapter] = [findCommand("codex", env), agent && findProgram(agent, home, env)];
  const program = own ? { command: own, args: [] } : adapter && { ...adapter, args: [...adapter.args, "cli"] };
  if (!agent || !program) return null;
  // Without the agent's own variables, which may point to another login's home.
  const inquiry = {
    agent: { ...agent, config: {} },
    program,
    env,
    holder: `doctor${process.pid}`,
    signal: new AbortController().signal,
  };
  const listed = await converse(inquiry, ["app-server"], async ({ request, notify }) => {
    await request("initialize", {
      clientInfo: { name: "steadyhand", version: VERSION },
      capabilities: { experimentalApi: true },
    });
    notify("initialized");
    return request("hooks/list", { cwds: [cwd] });
  });
  if (!listed) return null;
  const ours = listAt(listed, "data")
    .flatMap((place) => listAt(place, "hooks"))
    .filter((hook) => textAt(hook, "command")?.includes(command));
  return ours.filter(
    (hook) => /^(trusted|managed)$/.test(textAt(hook, "trustStatus") ?? "") && at(hook, "enabled") !== false,
  ).length;
}

function recordedProblems({ home }: Context): Finding[] {
  const path = join(home, "logs", "hooks.jsonl");
  const lines = (readBytes(path)?.toString() ?? "").split("\n").filter(Boolean);
  if (lines.length === 0) return [];
  const message = `A hook gave up ${count(lines.length, "time")}, and let the harness go on unchecked. The last: ${lines.at(-1)}`;
  return [warning(message, `Mend the cause; ${path} has them all. Then clear the record: ${FIX}`, () => rmSync(path))];
}
