// Opens sessions and takes turns for a test, in an environment built from nothing, and cleans up after it.

import { randomBytes } from "node:crypto";
import { mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Agent } from "../../src/agents/catalog.ts";
import { PRESETS } from "../../src/agents/presets/index.ts";
import { type AgentEvent, type AgentSession, openSession, type SessionOptions } from "../../src/agents/session.ts";
import type { TurnOptions, TurnResult } from "../../src/agents/turn.ts";
import type { AgentConfig } from "../../src/config/schema.ts";
import { processTable } from "../../src/system/process-table.ts";
import { endStrays } from "../../src/system/processes.ts";

export const SYSTEM_PROMPT = "You are the keeper of the lighthouse.";

export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "steadyhand-agents-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function sessionOptions(config: AgentConfig, changes: Partial<SessionOptions> = {}): SessionOptions {
  const preset = config.preset ? PRESETS[config.preset] : null;
  const agent: Agent = { name: config.preset ?? "mine", preset, config, found: "configured" };
  const home = temporaryFolder();
  symlinkSync(process.execPath, join(home, "node"));
  const cwd = temporaryFolder();
  const holder = randomBytes(6).toString("hex");
  onTestFinished(async () => void (await endStrays(holder)));
  return {
    agent,
    program: { command: config.command ?? "", args: config.args ?? [] },
    cwd,
    env: { HOME: home, PATH: `${home}:/usr/bin:/bin` },
    holder,
    systemPrompt: SYSTEM_PROMPT,
    tools: { command: "/tools", args: ["mcp"], env: { STEADYHAND_SESSION: "S1" } },
    resume: null,
    startSeconds: 90,
    signal: new AbortController().signal,
    ...changes,
  };
}

export async function open(options: SessionOptions): Promise<AgentSession> {
  const opened = await openSession(options);
  if ("outcome" in opened) throw new Error(JSON.stringify(opened.outcome));
  onTestFinished(async () => void (await opened.session.close()));
  return opened.session;
}

export interface Turn extends TurnResult {
  events: AgentEvent[];
  /** The text of the events of one kind, joined. */
  all(kind: AgentEvent["kind"]): string;
}

export async function turn(session: AgentSession, text: string, changes: Partial<TurnOptions> = {}): Promise<Turn> {
  const events: AgentEvent[] = [];
  const result = await session.prompt(text, {
    silenceSeconds: 90,
    turnSeconds: 90,
    signal: new AbortController().signal,
    ...changes,
    onEvent(event: AgentEvent): void {
      events.push(event);
      changes.onEvent?.(event);
    },
  });
  return { ...result, events, all: (kind) => events.flatMap((each) => (each.kind === kind ? each.text : [])).join("") };
}

/** The live processes that sessions with these options started. */
export function processesOf({ holder }: SessionOptions): number[] {
  return processTable.withVariable(`STEADYHAND_MARK_${holder}=`);
}
