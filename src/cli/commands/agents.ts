// agents: what was found and how much of each login is left; agents test and agents reset.

import type { Command } from "commander";
import { type Agent, chooseRoles } from "../../agents/catalog.ts";
import { askVersion } from "../../agents/inquire.ts";
import { findProgram } from "../../agents/install.ts";
import {
  type AgentTest,
  type AgentView,
  requireAgent,
  resetAgent,
  testAgent,
  viewAgent,
} from "../../app/agents/agents.ts";
import { type Context, currentContext } from "../../app/process/context.ts";
import { hostFor } from "../../app/process/host.ts";
import { configFolder } from "../../config/folders.ts";
import { loadHomeConfig, loadRepoConfig } from "../../config/load.ts";
import { hasCode } from "../../core/errors.ts";
import { DEFAULT_LIMITS, type Roles } from "../../core/plan/settings.ts";
import { duration, paragraphs } from "../../core/words.ts";
import { findRepository } from "../../git/repository/read.ts";
import { stripControl } from "../../system/text.ts";
import { asHolder, type LiveHolder } from "../../worker/holder.ts";
import type { Host } from "../../worker/host.ts";
import { refreshUsage } from "../../worker/logins/choose-agent.ts";
import { oneLine, paintStatus, whenIs } from "../describe.ts";
import { interruptible } from "../interruptible.ts";
import { type Colors, type Printing, print } from "../output.ts";
import { progressPrinter } from "../progress.ts";
import { withStore } from "../with-store.ts";

const BAR = 20;
const USAGE_MAX_AGE_MS = 60_000;

function holding(
  options: Printing,
  create: boolean,
  work: (host: Host & LiveHolder, signal: AbortSignal, context: Context) => Promise<void>,
): Promise<void> {
  const context = currentContext();
  return withStore(context, { create }, (store) =>
    interruptible((signal) =>
      asHolder(hostFor(context, store, progressPrinter(options)), DEFAULT_LIMITS.leaseSeconds, (held) =>
        work(held, signal, context),
      ),
    ),
  );
}

export function agents(options: Printing): Promise<void> {
  return holding(options, false, async (held, signal, { home, env, cwd }) => {
    const mine = loadHomeConfig(home);
    const repo = await findRepository(cwd).catch(() => null);
    const names = held.agents.map(({ name }) => name);
    const theirs = repo && loadRepoConfig(repo.path, names, configFolder(repo.path, cwd));
    let roles: Roles | null = null;
    let problem = "";
    try {
      roles = chooseRoles(held.agents, { ...mine.roles, ...theirs?.roles });
    } catch (error) {
      if (!hasCode(error, "NO_AGENT")) throw error;
      problem = error.message;
    }
    const look = async (agent: Agent): Promise<AgentView & { version: string | null }> => {
      const program = findProgram(agent, home, env);
      const [version] = program
        ? await Promise.all([
            askVersion({ agent, program, env: held.env, holder: held.holder, signal }),
            refreshUsage(held, agent, USAGE_MAX_AGE_MS, signal),
          ])
        : [null];
      return { ...(await viewAgent(held, agent, roles, theirs?.budget.reserve ?? mine.budget.reserve)), version };
    };
    const views = await Promise.all(held.agents.map(look));
    signal.throwIfAborted();
    const absent = views.filter(({ found }) => !found).map(({ name }) => name);
    print(options, views, (_, colors) =>
      paragraphs(
        ...views.filter(({ found }) => found).map((view) => describeAgent(view, colors)),
        absent.length > 0 && colors.dim(`Not found: ${absent.join(", ")}.`),
        problem,
      ),
    );
  });
}

function describeAgent(view: AgentView & { version: string | null }, colors: Colors): string {
  const { name, state, tried, version, roles, found, blocked, windows, primer } = view;
  const facts = [
    tried || state !== "ready" ? paintStatus(colors, state) : "not tried yet",
    found === "harness" ? "its adapter is installed on first use" : `version ${version ? oneLine(version) : "unknown"}`,
    roles.join(", ") || "no role",
  ];
  const width = Math.max(...windows.map((window) => window.name.length));
  const bars = windows.map(({ name, used, resetsAt, at }) => {
    if (used === null) return `${name.padEnd(width)} unknown: it has reset since it was last seen`;
    const filled = Math.round(Math.min(1, used) * BAR);
    const bar = `${"█".repeat(filled)}${colors.dim("░".repeat(BAR - filled))} ${String(Math.round(used * 100)).padStart(3)}% used`;
    const age = duration(Math.max(1000, Date.now() - Date.parse(at)));
    return `${name.padEnd(width)} ${bar}, resets ${resetsAt ? whenIs(Date.parse(resetsAt)) : "at an unknown time"} ${colors.dim(`(${age} ago)`)}`;
  });
  const lines = [
    ...(blocked ? [`${blocked.reason}${blocked.until ? ` Next try: ${whenIs(Date.parse(blocked.until))}.` : ""}`] : []),
    ...(bars.length > 0 ? bars : ["Usage: unknown"]),
    ...primer.map(({ slot, outcome, detail }) =>
      colors.dim(`Primer of ${slot.replace("T", " ")}: ${outcome}. ${oneLine(detail)}`.trim()),
    ),
  ];
  return [`${colors.bold(name)}: ${facts.join(" · ")}`, ...lines.map((line) => `  ${line}`)].join("\n");
}

/** The named agents or, with none named, all that were found. */
function chosen(held: Host, names: string[]): Agent[] {
  return names.length === 0 ? held.agents.filter(({ found }) => found) : names.map((name) => requireAgent(held, name));
}

export function reset(names: string[], _: unknown, command: Command): Promise<void> {
  const options: Printing = command.optsWithGlobals();
  return holding(options, false, async (held) => {
    const agents = chosen(held, names);
    for (const agent of agents) await resetAgent(held, agent);
    const reset = agents.map(({ name }) => name);
    print(
      options,
      { reset },
      () =>
        `The next turn tries ${reset.join(", ") || "no agent"} afresh. \`steadyhand resume\` carries on a plan that has stopped.`,
    );
  });
}

export function test(names: string[], _: unknown, command: Command): Promise<void> {
  const options: Printing = command.optsWithGlobals();
  return holding(options, true, async (held, signal) => {
    const agents = chosen(held, names);
    if (agents.length === 0) chooseRoles(held.agents, {}); // says how to get one
    const results = [];
    for (const agent of agents) results.push(describeTest(agent, await testAgent(held, agent, signal)));
    signal.throwIfAborted();
    print(options, results, (all, colors) =>
      all
        .map(
          ({ name, ok, message }) =>
            `${paintStatus(colors, ok ? "pass" : "fail", ok ? "✓" : "✗")} ${name}: ${stripControl(message)}`,
        )
        .join("\n"),
    );
    if (results.some(({ ok }) => !ok)) process.exitCode = 1;
  });
}

function describeTest({ name }: Agent, test: AgentTest): { name: string; ok: boolean; message: string } {
  switch (test.kind) {
    case "answered":
      return { name, ok: true, message: `It answered in ${duration(test.ms)}.` };
    case "failed":
      return { name, ok: false, message: test.message };
    case "untried":
      return { name, ok: false, message: `Not tried: ${name} ${test.why}. Next try: ${whenIs(test.until)}.` };
  }
}
