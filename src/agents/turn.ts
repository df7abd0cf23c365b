// One prompt and its answer: the limits on it, and how it ended.

import type { TurnOutcome, Usage } from "../core/turn-outcome.ts";
import { backlog } from "../system/backlog.ts";
import { type Countdown, countdown } from "../system/time-limits.ts";
import type { Connection } from "./connection.ts";
import { askWhyFailed, type Inquiry } from "./inquire.ts";
import { amountAt, at, textAt } from "./json.ts";
import { type AskPermission, answerPermission } from "./permissions.ts";
import type { StatusServer, UsageReport } from "./presets/preset.ts";
import { within } from "./time-limit.ts";
import { type AgentEvent, TurnUpdates } from "./updates.ts";

export interface TurnOptions {
  silenceSeconds: number;
  turnSeconds: number;
  signal: AbortSignal;
  /** Base64. */
  images?: readonly { mimeType: string; data: string }[];
  askPermission?: AskPermission;
  /** Must not throw. */
  onEvent(event: AgentEvent): void;
  /** Gets what says where a tool call acts: its title, its input and its places. Must not throw. */
  onToolInput?(parts: unknown[]): void;
  /** Must not throw. */
  onUsage?(report: UsageReport): void;
}

export interface TurnResult {
  outcome: TurnOutcome;
  usage: Usage;
}

/** The session that takes a turn. */
export interface TurnSession {
  id: string;
  cwd: string;
  statusServer: StatusServer | null;
  /** How to put a question about it to its program. */
  inquiry: Omit<Inquiry, "signal">;
}

const CANCEL_SECONDS = 2;
/** A provider that asks for a longer wait than this has a limit. A shorter one is left to the agent. */
const LONGEST_RETRY_MS = 60_000;
const ASK_STATUS_MS = 2000;
const TOOL_INPUT = ["title", "rawInput", "locations"];

/** Never rejects. `cutShort` means that we cancelled it, and so that its commands may still be running. */
export async function runTurn(
  connection: Connection,
  session: TurnSession,
  text: string,
  options: TurnOptions,
): Promise<TurnResult & { cutShort: boolean }> {
  const { preset } = connection.agent;
  const { id: sessionId, cwd, statusServer } = session;
  const updates = new TurnUpdates(preset, options.onEvent);
  const limits = watchLimits(connection, session, updates, options);
  connection.listener = (update, from) => {
    if (from === sessionId && updates.read(update)) limits.heard();
    if (at(update, "toolCallId")) options.onToolInput?.(TOOL_INPUT.map((key) => at(update, key)));
    const full = connection.held ? null : backlog.full;
    if (full) connection.holdUntil(full.then(limits.heard));
  };
  connection.usageListener = options.onUsage ?? null;
  // It stays after the turn, so that a late request is still not granted unasked where there is a user to ask.
  connection.permit = (request) =>
    answerPermission(request, updates, options.askPermission, (event) => connection.listener && options.onEvent(event));
  const prompt = [{ type: "text", text }, ...(options.images ?? []).map((image) => ({ type: "image", ...image }))];
  const answer = connection.request("session/prompt", { sessionId, prompt });

  const cut = await Promise.race([limits.reached, Promise.allSettled([answer]).then(() => null)]);
  limits.stop();
  if (cut) connection.notify("session/cancel", { sessionId });
  const response = await within(CANCEL_SECONDS, answer);
  connection.listener = connection.usageListener = null;

  const outcome =
    cut ??
    (await answer.then(
      () =>
        updates.failed
          ? signalledFailure(connection, session, updates, options.signal)
          : judge(connection, textAt(response, "stopReason")),
      async (error) => connection.failure(error, "turn", await statusServer?.meaningOfFailure(sessionId, cwd)),
    ));
  const usage = { tokens: tokensOfTurn(connection, response), cost: connection.cost.take() };
  return { outcome, usage, cutShort: cut !== null };
}

function tokensOfTurn({ agent, tokens }: Connection, response: unknown): number | null {
  const reported = amountAt(response, "usage", "totalTokens");
  if (reported === null || agent.preset?.tokens === "last_request") return null;
  if (agent.preset?.tokens !== "session") return reported;
  tokens.set(reported);
  return tokens.take();
}

interface Limits {
  reached: Promise<TurnOutcome>;
  heard(): void;
  stop(): void;
}

function watchLimits(
  connection: Connection,
  { id, cwd, statusServer }: TurnSession,
  updates: TurnUpdates,
  options: TurnOptions,
): Limits {
  const { silenceSeconds, turnSeconds, signal } = options;
  let reach: (outcome: TurnOutcome) => void;
  const reached = new Promise<TurnOutcome>((resolve) => {
    reach = resolve;
  });
  const listen = (): Countdown =>
    countdown(silenceSeconds, () => {
      if (updates.toolRunning || connection.held) silence = listen();
      else reach(connection.failed("silence", `was silent for ${silenceSeconds} s (limits.silenceSeconds).`));
    });
  let silence = listen();
  const whole = countdown(turnSeconds, () =>
    reach(connection.failed("timeout", `did not end its turn in ${turnSeconds} s (limits.turnSeconds).`)),
  );
  const askStatus = async (): Promise<void> => {
    const next = await statusServer?.nextTry(id, cwd);
    if (!next || next.at < Date.now() + LONGEST_RETRY_MS) return;
    connection.usageListener?.({ windows: [], refused: { until: next.at, window: null } });
    reach(connection.refused("limited", next.message));
  };
  const asking = statusServer ? setInterval(askStatus, ASK_STATUS_MS) : undefined;
  const interrupt = (): void => reach({ kind: "interrupted" });
  signal.addEventListener("abort", interrupt);
  return {
    reached,
    heard: () => silence.restart(),
    stop(): void {
      silence.stop();
      whole.stop();
      clearInterval(asking);
      signal.removeEventListener("abort", interrupt);
    },
  };
}

async function signalledFailure(
  connection: Connection,
  { id, inquiry }: TurnSession,
  { retried, lastWords }: TurnUpdates,
  signal: AbortSignal,
): Promise<TurnOutcome> {
  const known = await askWhyFailed({ ...inquiry, signal }, id, retried);
  return connection.refused(known ?? (retried ? "overloaded" : "maybe_overloaded"), lastWords.trim());
}

function judge(connection: Connection, stopReason: string | null): TurnOutcome {
  if (stopReason === "end_turn") return { kind: "ended" };
  return connection.failed("stopped", `stopped its turn early (${stopReason ?? "no reason given"}).`);
}
