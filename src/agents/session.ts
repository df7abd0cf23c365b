// A conversation with an agent, in a program started for it alone. When it ends, so does all that the program started.

import { messageOf } from "../core/errors.ts";
import { type TurnOutcome, UNKNOWN_USAGE } from "../core/turn-outcome.ts";
import type { ProcessEntry } from "../system/process-table.ts";
import type { Environment } from "../system/processes.ts";
import { countdown } from "../system/time-limits.ts";
import { environmentOf } from "./catalog.ts";
import { type AgentConfinement, Connection } from "./connection.ts";
import { type Handshake, handshake, type SessionRequest } from "./handshake.ts";
import { at } from "./json.ts";
import { loginOf } from "./login.ts";
import type { Program } from "./presets/preset.ts";
import { within } from "./time-limit.ts";
import { runTurn, type TurnOptions, type TurnResult, type TurnSession } from "./turn.ts";

export type { AgentEvent } from "./updates.ts";

export interface SessionOptions extends SessionRequest {
  program: Program;
  /** The whole environment. The preset's variables are added to it, then the agent's configured ones. */
  env: Environment;
  holder: string;
  confinement?: AgentConfinement;
  /** US dollars that the turns of the session to resume have cost. Without it, the next turn's cost is unknown. */
  costSoFar?: number;
  /** The program starts at once, but is told nothing until this resolves. `startSeconds` count from then. */
  goAhead?: Promise<void>;
  startSeconds: number;
  signal: AbortSignal;
}

const CLOSE_SECONDS = 2;
const STEER_SECONDS = 10;
const INTERRUPTED: TurnOutcome = { kind: "interrupted" };

export type Opening = { session: AgentSession } | { outcome: TurnOutcome };

export function failedToStart(message: string): TurnOutcome {
  return { kind: "failed", reason: "start", message };
}

/** Never rejects. With an outcome in place of a session, nothing is left running. */
export async function openSession(options: SessionOptions): Promise<Opening> {
  const { agent, program, cwd, holder, startSeconds, signal } = options;
  if (signal.aborted) return { outcome: INTERRUPTED };
  let connection: Connection;
  let statusServer: TurnSession["statusServer"];
  try {
    statusServer = (await agent.preset?.statusServer?.()) ?? null;
    const args = [...program.args, ...(statusServer?.args ?? [])];
    const env = { ...environmentOf(agent, options.env), ...statusServer?.env };
    connection = new Connection(agent, { command: program.command, args, cwd, env, holder }, options.confinement);
  } catch (error) {
    return { outcome: failedToStart(`The agent "${agent.name}" could not be started: ${messageOf(error)}.`) };
  }

  let givenUp: TurnOutcome | undefined;
  const giveUp = (outcome: TurnOutcome): void => {
    givenUp ??= outcome;
    void connection.end();
  };
  const interrupt = (): void => giveUp(INTERRUPTED);
  signal.addEventListener("abort", interrupt);
  if (signal.aborted) interrupt();
  const asks = agent.preset?.asksToSignIn;
  const unlisten = asks && connection.onOutput(asks, () => giveUp(askedToSignIn(connection, options.env)));
  await Promise.race([options.goAhead, connection.closed]);
  const limit = countdown(startSeconds, () =>
    giveUp(connection.failed("start", `opened no session in ${startSeconds} s.`, connection.stderrTail())),
  );
  try {
    const opened = await handshake(connection, options);
    connection.cost.start(opened.resumed ? (options.costSoFar ?? null) : 0);
    connection.tokens.start(opened.resumed ? null : 0);
    const inquiry = { agent, program, holder, env: options.env, place: { cwd, confinement: options.confinement } };
    return { session: new AgentSession(connection, opened, { id: opened.id, cwd, statusServer, inquiry }) };
  } catch (error) {
    const outcome = givenUp ?? (await connection.failure(error, "start"));
    await connection.end();
    return { outcome };
  } finally {
    limit.stop();
    unlisten?.();
    signal.removeEventListener("abort", interrupt);
  }
}

/** A program that has a login asks for a new one also when it only could not reach its provider to refresh it. */
function askedToSignIn(connection: Connection, env: Environment): TurnOutcome {
  if (loginOf(connection.agent, env).stamp() === "") return connection.refused("signed_out", "it asks for a login.");
  const advice = `Its provider may be out of reach. If this lasts, the login is stale. ${connection.howToSignIn()}`;
  return connection.failed("overloaded", "could not refresh its login.", advice);
}

export class AgentSession {
  /** The agent's own id for it, which a later `resume` names. */
  readonly id: string;
  readonly resumed: boolean;
  readonly mode: string | null;
  /** Frees what was kept for it, once its processes have ended. */
  afterClose: (() => Promise<void>) | null = null;

  readonly #connection: Connection;
  readonly #handshake: Handshake;
  readonly #turnSession: TurnSession;
  #preamble: string;
  #inTurn = false;
  #closing: Promise<boolean> | null = null;

  constructor(connection: Connection, handshake: Handshake, turnSession: TurnSession) {
    this.id = handshake.id;
    this.resumed = handshake.resumed;
    this.mode = handshake.mode;
    this.#preamble = handshake.preamble;
    this.#connection = connection;
    this.#handshake = handshake;
    this.#turnSession = turnSession;
  }

  processes(): ProcessEntry[] {
    return this.#connection.processes();
  }

  get takesImages(): boolean {
    return this.#handshake.takesImages;
  }

  /** Whether it can take another prompt. */
  get alive(): boolean {
    return this.#connection.open && !this.#closing;
  }

  /** One at a time. Never rejects and never hangs. Silence, a timeout or an abort also closes the session. */
  async prompt(text: string, options: TurnOptions): Promise<TurnResult> {
    const unspent = (outcome: TurnOutcome): TurnResult => ({ outcome, usage: UNKNOWN_USAGE });
    // Agents disagree on what a second prompt means: some join it to the first, and one cancels the first.
    if (this.#inTurn) return unspent(this.#connection.failed("error", "is already in a turn."));
    if (options.signal.aborted) {
      await this.close();
      return unspent(INTERRUPTED);
    }
    if (this.#closing) return unspent(this.#connection.failed("exited", "has no open session."));
    if (options.images?.length && !this.#handshake.takesImages)
      return unspent(this.#connection.failed("error", "takes no images."));

    this.#inTurn = true;
    const prompt = this.#preamble ? `${this.#preamble}\n\n${text}` : text;
    const { outcome, cutShort, ...rest } = await runTurn(this.#connection, this.#turnSession, prompt, options);
    this.#inTurn = false;
    // A prompt that failed may not have been kept in the conversation.
    if (outcome.kind === "ended") this.#preamble = "";
    const closedUnderIt = this.#closing !== null && outcome.kind === "failed";
    // Commands outlive a cancel, and an agent outlives its adapter.
    if (cutShort || !this.alive) await this.close();
    return { ...rest, outcome: closedUnderIt ? INTERRUPTED : outcome };
  }

  /** Adds to the running turn. False if there is none or the agent cannot; never starts a turn. */
  async steer(text: string): Promise<boolean> {
    if (!this.#handshake.canSteer || !this.#inTurn || !this.alive) return false;
    const answer = this.#connection.request("_session/steering", {
      sessionId: this.id,
      prompt: [{ type: "text", text }],
      // Without this, a message that arrives just after the turn has ended starts another.
      _meta: { steering: { idleBehavior: "promptRequired" } },
    });
    return at(await within(STEER_SECONDS, answer), "outcome") === "injected";
  }

  /** True once all of its processes are proven gone. Can be called again. */
  close(): Promise<boolean> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  async #shutDown(): Promise<boolean> {
    if (this.#handshake.canClose) {
      await within(CLOSE_SECONDS, this.#connection.request("session/close", { sessionId: this.id }));
    }
    return this.#connection.end().finally(this.afterClose);
  }
}
