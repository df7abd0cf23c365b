// One running ACP program: its process, its requests to us, and what its errors mean.

import { stripVTControlCharacters } from "node:util";
import * as acp from "@agentclientprotocol/sdk";
import { messageOf } from "../core/errors.ts";
import type { FailureReason, TurnOutcome } from "../core/turn-outcome.ts";
import type { ProcessEntry } from "../system/process-table.ts";
import { type Environment, type Launch, type Supervised, supervise } from "../system/processes.ts";
import type { Agent } from "./catalog.ts";
import { amountAt, at, textAt } from "./json.ts";
import { wire } from "./json-rpc.ts";
import { loginOf } from "./login.ts";
import { grant, optionsOf } from "./permissions.ts";
import type { ErrorMeaning, UsageReport } from "./presets/preset.ts";
import { RunningTotal } from "./running-total.ts";
import { within } from "./time-limit.ts";

const STDERR_CHARACTERS = 2000;
const MESSAGE_CHARACTERS = 2000;
const AUTH_REQUIRED = -32000;

export interface AgentConfinement {
  apply(launch: Launch): Launch;
  /** What the user can do, if this output shows that confinement was in the way. Otherwise empty. */
  explain(output: string): string;
}

export class Connection {
  /** Gives the id of the option that a request for permission gets, or null for none. Before any turn, all are granted. */
  permit: (request: unknown) => Promise<string | null> = async (request) => grant(optionsOf(request));
  /** Gets each session update. With no listener they are dropped, as the history that a reload replays must be. */
  listener: ((update: unknown, sessionId: string | null) => void) | null = null;
  /** Gets what the agent says of its login's usage. */
  usageListener: ((report: UsageReport) => void) | null = null;
  /** US dollars. */
  readonly cost = new RunningTotal();
  /** For an agent that counts them for the whole session. */
  readonly tokens = new RunningTotal();
  readonly agent: Agent;

  readonly #program: Supervised;
  readonly #client: acp.ClientConnection;
  readonly #confinement: AgentConfinement | undefined;
  readonly #env: Environment;
  #stderr = "";

  constructor(agent: Agent, launch: Launch, confinement?: AgentConfinement) {
    this.agent = agent;
    this.#confinement = confinement;
    this.#env = launch.env;
    this.#program = supervise(confinement?.apply(launch) ?? launch);
    this.#program.child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_CHARACTERS);
    });
    // The SDK refuses every other request at once, as a method that we do not have.
    this.#client = acp
      .client({ name: "steadyhand" })
      .onRequest(
        "session/request_permission",
        (params) => params,
        ({ params }) => this.#permit(params),
      )
      .connect(wire(this.#program, (method, params) => this.#notified(method, params)));
    void this.#program.exited.then(() => this.#program.child.stdout.resume());
    // An adapter that dies can leave its agent working on, with nobody listening.
    void this.#client.closed.then(() => within(1, this.#program.exited)).then(() => this.end());
  }

  get open(): boolean {
    return !this.#client.signal.aborted;
  }

  get closed(): Promise<void> {
    return this.#client.closed;
  }

  /** The program, and all that it has started and that still runs. */
  processes(): ProcessEntry[] {
    return this.#program.processes();
  }

  /** Calls `listener` when the program prints something that matches, until the returned function is called. */
  onOutput(pattern: RegExp, listener: () => void): () => void {
    const { stdout } = this.#program.child;
    const read = (chunk: Buffer): void => void (pattern.test(chunk.toString()) && listener());
    stdout.on("data", read);
    return () => stdout.off("data", read);
  }

  /** Reads no more of its output until then. What a program that has exited left in the pipe is read at once. */
  holdUntil(moment: Promise<void>): void {
    const { child } = this.#program;
    if (this.held || child.exitCode !== null || child.signalCode !== null) return;
    child.stdout.pause();
    void moment.then(() => child.stdout.resume());
  }

  get held(): boolean {
    return this.#program.child.stdout.isPaused();
  }

  /** Rejects with a RequestError if the program refuses, and with another error if it has gone. */
  request(method: string, params: object): Promise<unknown> {
    return this.#client.agent.request(method, params);
  }

  notify(method: string, params: object): void {
    this.#client.agent.notify(method, params).catch(() => {}); // it has gone, which the next request will show
  }

  /** Ends the program and all that it started. True once they are proven gone. */
  async end(): Promise<boolean> {
    this.#client.close();
    const gone = await this.#program.end();
    for (const pipe of this.#program.child.stdio) pipe?.destroy();
    return gone;
  }

  /** Why a request was rejected. `phase` tells a session that never opened from a turn that broke. */
  async failure(error: unknown, phase: "start" | "turn", known: ErrorMeaning | null = null): Promise<TurnOutcome> {
    const { preset } = this.agent;
    const starting = phase === "start";
    if (!isRefusal(error)) {
      const what = this.open ? messageOf(error) : await this.#howItEnded(error);
      return this.failed(starting ? "start" : "exited", what, this.stderrTail());
    }
    const said = describe(error);
    const meaning = known ?? preset?.meaningOf?.(error) ?? (error.code === AUTH_REQUIRED ? "signed_out" : null);
    const fix = meaning === "signed_out" && preset?.fixFor?.(error, this.#env);
    if (fix) return { ...this.failed("signed_out", `was refused access: ${said}`, `${fix}.`), fix };
    if (meaning) return this.refused(meaning, said);
    if (starting) return this.failed("start", `opened no session: ${said}`, this.stderrTail());
    return this.refused("error", said);
  }

  /** `said` is what the agent or its provider said. */
  refused(meaning: ErrorMeaning, said: string): TurnOutcome {
    if (meaning === "error") return this.failed(meaning, `reported an error: ${said}`);
    if (meaning === "limited") return this.failed(meaning, `has reached a usage limit: ${said}`);
    if (meaning === "signed_out") return this.failed(meaning, `is signed out: ${said}`, this.howToSignIn());
    if (meaning === "overloaded") return this.failed(meaning, `got no answer from its provider: ${said}`);
    return { ...this.failed("overloaded", `reported an error, which may be an overload: ${said}`), isGuess: true };
  }

  howToSignIn(): string {
    const { signIn } = loginOf(this.agent, {});
    return signIn ? `Sign in with \`${signIn}\`.` : "";
  }

  /** `what` continues a sentence whose subject is the agent. */
  failed(reason: FailureReason, what: string, more = ""): Extract<TurnOutcome, { kind: "failed" }> {
    const message = `The agent "${this.agent.name}" ${what}\n${more}`.trim();
    return { kind: "failed", reason, message: `${message}\n${this.#confinement?.explain(message) ?? ""}`.trim() };
  }

  stderrTail(): string {
    const tail = stripVTControlCharacters(this.#stderr).trim();
    return tail && `Its last output:\n${tail}`;
  }

  async #howItEnded(error: unknown): Promise<string> {
    const exit = await within(1, this.#program.exited);
    if (!exit) return `stopped speaking ACP: ${messageOf(error)}.`;
    if ("error" in exit) return `could not be started: ${exit.error.message}.`;
    return exit.signal ? `was ended by ${exit.signal}.` : `exited with code ${exit.code}.`;
  }

  async #permit(request: unknown): Promise<acp.RequestPermissionResponse> {
    const optionId = await this.permit(request);
    return { outcome: optionId === null ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
  }

  #notified(method: string, params: unknown): void {
    const usage = this.agent.preset?.usageIn?.(method, params);
    if (usage) this.usageListener?.(usage);
    if (method !== "session/update") return;
    const update = at(params, "update");
    if (at(update, "sessionUpdate") === "usage_update" && at(update, "cost", "currency") === "USD")
      this.cost.set(amountAt(update, "cost", "amount"));
    this.listener?.(update, textAt(params, "sessionId"));
  }
}

/** Whether the program itself answered with this error, and so is still there. */
export function isRefusal(error: unknown): error is acp.RequestError {
  return error instanceof acp.RequestError;
}

function describe({ message, data }: acp.RequestError): string {
  const detail = textAt(data) ?? textAt(data, "message") ?? textAt(data, "details") ?? "";
  return (message.includes(detail) ? message : `${message}: ${detail}`).slice(0, MESSAGE_CHARACTERS);
}
