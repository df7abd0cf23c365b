// Starts an agent's program, confined, and opens a session in it: for a role, a chat or a small turn alike.

import { dirname, join } from "node:path";
import { environmentOf } from "../../agents/catalog.ts";
import { needsOf } from "../../agents/needs.ts";
import type { Program } from "../../agents/presets/preset.ts";
import { failedToStart, type Opening, openSession, type SessionOptions } from "../../agents/session.ts";
import { describeDenial } from "../../confine/denials.ts";
import { hasCode } from "../../core/errors.ts";
import { paragraphs } from "../../core/words.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { type ConfineContext, confinementFor } from "../confinement.ts";
import { AdmittedTurn } from "../logins/admit-turn.ts";
import { type AgentContext, programOf } from "../logins/choose-agent.ts";
import { confinementPrompt } from "../prompts/confinement.ts";

export interface AgentLaunch extends Omit<SessionOptions, "program" | "holder" | "confinement"> {
  /** Holds what stands in for its home and temporary folders. */
  privateFolder: string;
  /** The socket that serves its tools, and the log that its relay writes. */
  socket?: { path: string; log: string };
  /** Folders that it may write to, beside those of its policy. */
  writes?: string[];
}

/** Installs the program if need be. What a failure shows of the login is stored, as a turn's would be. */
export async function launchAgent(context: AgentContext, options: AgentLaunch): Promise<Opening> {
  const { agent, signal } = options;
  try {
    const opening = await openConfined(context, await programOf(context, agent, signal), options);
    if ("outcome" in opening) await new AdmittedTurn(context, agent).report(opening, signal);
    return opening;
  } catch (error) {
    if (!hasCode(error, "AGENT_INSTALL_FAILED", "NO_AGENT")) throw error;
    return { outcome: failedToStart(error.message) };
  }
}

/** A login comes before a key in the environment, as it does when the user runs the agent. */
export async function openConfined(
  context: ConfineContext & { holder: string },
  program: Program,
  options: AgentLaunch,
): Promise<Opening> {
  const { agent, env, privateFolder, socket } = options;
  const reads = socket ? [dirname(socket.path)] : [];
  const opening = await openOnce(context, program, options, reads);
  if (!("outcome" in opening) || opening.outcome.kind !== "failed" || opening.outcome.reason !== "signed_out")
    return opening;
  const folder = join(privateFolder, "key-login");
  const more = agent.preset?.keyLogin?.(environmentOf(agent, env), program, folder);
  if (!more) return opening;
  const withKey = { ...agent, config: { ...agent.config, env: { ...agent.config.env, ...more } } };
  return openOnce(context, program, { ...options, agent: withKey }, [...reads, folder]);
}

function openOnce(
  context: ConfineContext & { holder: string },
  program: Program,
  options: AgentLaunch,
  reads: string[],
): Promise<Opening> {
  const { agent, cwd, privateFolder, systemPrompt, socket } = options;
  const env = environmentOf(agent, options.env);
  const words = [program.command, ...program.args];
  const confined = confinementFor(context, { path: cwd, privateFolder, env }, needsOf(agent, env, cwd), words);
  const session = { ...options, program, holder: context.holder };
  if (!confined) return openSession(session);
  return openSession({
    ...session,
    systemPrompt: systemPrompt && paragraphs(systemPrompt, confinementPrompt(context.confine)),
    confinement: {
      apply: (launch) => confined.apply({ ...launch, reads, writes: [socket?.log ?? [], options.writes ?? []].flat() }),
      explain(output: string): string {
        const denial = confined.denialIn(output);
        const key = denial?.setting === "writable" ? `agents.${agent.name}.writable` : undefined;
        return denial ? describeDenial(denial, key) : "";
      },
    },
  });
}

/** For an agent that has no checkout. */
export function withScratchWorkplace<T>(
  work: (place: Pick<AgentLaunch, "cwd" | "privateFolder">) => Promise<T>,
): Promise<T> {
  return withScratchFolder((cwd) => withScratchFolder((privateFolder) => work({ cwd, privateFolder })));
}
