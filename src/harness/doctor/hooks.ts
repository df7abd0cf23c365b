// doctor's check that each install's hooks are in its settings, really run, and are trusted.

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { at, listAt, textAt } from "../../agents/json.ts";
import type { Context } from "../../app/process/context.ts";
import { count } from "../../core/words.ts";
import { readBytes } from "../disk.ts";
import { json } from "../formats/json.ts";
import { harnessNamed } from "../harnesses/index.ts";
import { installsHere } from "../installer.ts";
import { hookCommand } from "../launcher.ts";
import { type Install, readManifest } from "../manifest.ts";
import { trustedByCodex } from "./codex-trust.ts";
import { FIX, type Finding, failure, ok, warning } from "./finding.ts";

export async function checkHooks(context: Context): Promise<Finding[]> {
  const installs = installsHere(context, readManifest(context.home).current).filter(
    ({ harness }) => harnessNamed(harness).hasHooks,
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
  const command = hookCommand(context.home, harness);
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

function recordedProblems({ home }: Context): Finding[] {
  const path = join(home, "logs", "hooks.jsonl");
  const lines = (readBytes(path)?.toString() ?? "").split("\n").filter(Boolean);
  if (lines.length === 0) return [];
  const message = `A hook gave up ${count(lines.length, "time")}, and let the harness go on unchecked. The last: ${lines.at(-1)}`;
  return [warning(message, `Mend the cause; ${path} has them all. Then clear the record: ${FIX}`, () => rmSync(path))];
}
