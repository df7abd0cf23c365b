// Holds one chat: keeps its checkout and its agent between turns, and takes each turn that the session admits.

import type { Agent } from "../../agents/catalog.ts";
import { type AgentSession, failedToStart } from "../../agents/session.ts";
import type { Checkout } from "../../checkouts/held-checkout.ts";
import { stampOfSettings } from "../../checkouts/setup-conditions.ts";
import { chooseAgent, sameWait } from "../../core/capacity/waits.ts";
import type { HolderResult } from "../../core/chat/decide.ts";
import { activeTurn, type Session, type SessionTurn } from "../../core/chat/state.ts";
import { hasCode, isAbort, messageOf } from "../../core/errors.ts";
import { DEFAULT_BUDGET } from "../../core/plan/settings.ts";
import { spoilsSession, type TurnOutcome, UNKNOWN_USAGE } from "../../core/turn-outcome.ts";
import { code, paragraphs } from "../../core/words.ts";
import type { ChangeSignal } from "../../store/change-signal.ts";
import { Wakeup } from "../../store/watch.ts";
import { type CheckoutContext, prepareForAgent, takeCheckout } from "../checkouts.ts";
import { asHolder } from "../holder.ts";
import type { Host } from "../host.ts";
import { admitTurn } from "../logins/admit-turn.ts";
import { type AgentContext, agentNamed, candidateFor } from "../logins/choose-agent.ts";
import { withProject } from "../project.ts";
import system from "../prompts/chat.md?raw";
import { personaPreamble, type WithPersona } from "../prompts/persona-preamble.ts";
import { launchAgent } from "../turns/launch.ts";
import { ChatTurn, type ChatTurnContext } from "./chat-turn.ts";
import { eraseChat } from "./erase-chat.ts";
import { chatForAgent } from "./history.ts";

/** An agent takes hundreds of megabytes, so one that nobody talks to is closed. Its conversation can be resumed. */
const IDLE_MS = 5 * 60_000;
const START_SECONDS = 120;

/** Resolves when the chat has been idle for a while or is deleted, or `stop` aborts. Rejects with LEASE_HELD if a live worker has it. */
export async function holdChat(host: Host, changes: ChangeSignal, id: string, stop: AbortSignal): Promise<void> {
  const { sessions } = host.store;
  const { session: before } = await sessions.read(id);
  if (!before.deleted) await takeTurns(host, changes, before, stop);
  const { session } = await sessions.read(id);
  // Also where another has erased it: a holder that was frozen meanwhile may have made a checkout since.
  if (session.deleted && before.deleted !== "erased") await eraseChat(host, session, stop);
}

async function takeTurns(host: Host, changes: ChangeSignal, before: Session, stop: AbortSignal): Promise<void> {
  const { sessions } = host.store;
  let began = false;
  try {
    await withProject(host, before, async (context) => {
      began = true;
      const { session } = await sessions.commit(before.id, { type: "takeLease", holder: context.holder });
      await new Chat({ ...context, changes, stop }, session).run();
    });
  } catch (error) {
    if (began) throw error;
    await failUnheld(host, before, messageOf(error));
  }
}

/** Fails the turn of a chat whose repository cannot be opened. Otherwise it would stay queued for ever. */
function failUnheld(host: Host, { id, settings }: Session, message: string): Promise<void> {
  const { sessions } = host.store;
  return asHolder(host, settings.limits.leaseSeconds, async ({ holder }) => {
    const { session } = await sessions.commit(id, { type: "takeLease", holder });
    const [turn, epoch] = [activeTurn(session)?.id, session.epoch];
    const outcome = failedToStart(message);
    if (turn) await sessions.commit(id, { type: "ended", turn, outcome, usage: UNKNOWN_USAGE, epoch });
    await sessions.commit(id, { type: "release", epoch });
  });
}

type ChatContext = AgentContext & CheckoutContext & ChatTurnContext;

class Chat {
  readonly #context: ChatContext;
  readonly #id: string;
  readonly #epoch: number;
  readonly #withPersona: WithPersona;
  #checkout: Checkout | null = null;
  #agent: { session: AgentSession; knowsChat: boolean } | null = null;

  constructor(context: ChatContext, { id, epoch }: Session) {
    this.#context = context;
    this.#id = id;
    this.#epoch = epoch;
    this.#withPersona = personaPreamble(context.home);
  }

  async run(): Promise<void> {
    const { store, changes, stop } = this.#context;
    const wakeup = new Wakeup();
    const unlisten = changes.listen(wakeup.wake);
    stop.addEventListener("abort", wakeup.wake);
    try {
      for (let busyAt = performance.now(); !stop.aborted && performance.now() - busyAt < IDLE_MS; ) {
        const { session } = await store.sessions.read(this.#id);
        if (session.epoch !== this.#epoch || session.deleted) return;
        const turn = activeTurn(session);
        if (!turn || !(await this.#takeOrWait(session, turn))) await wakeup.wait(1000);
        if (turn) busyAt = performance.now();
      }
    } finally {
      unlisten();
      stop.removeEventListener("abort", wakeup.wake);
      await this.#agent?.session.close();
      await this.#checkout?.release({ unreserve: false });
      await this.#commit({ type: "release" }).catch((error: unknown) =>
        hasCode(error, "LEASE_LOST") ? null : Promise.reject(error),
      );
    }
  }

  /** False while the turn must wait. Whatever goes wrong ends the turn with the reason, and not the chat. */
  async #takeOrWait(session: Session, turn: SessionTurn): Promise<boolean> {
    const reserve = session.settings.budget.reserve ?? DEFAULT_BUDGET.reserve;
    const choice = chooseAgent([await candidateFor(this.#context, session.agent, reserve)]);
    const wait = "wait" in choice ? choice.wait : null;
    const running = new ChatTurn(this.#context, session, turn, (result) => this.#commit(result));
    try {
      if (wait?.kind === "user") await running.fail(wait.text, "signed_out");
      else if (turn.state.kind === "queued" && !sameWait(turn.state.wait, wait))
        await this.#commit({ type: "held", turn: turn.id, wait });
      if (!wait) await this.#take(session, running, reserve);
    } catch (error) {
      if (hasCode(error, "LEASE_LOST")) throw error;
      if (!hasCode(error, "STALE_RESULT") && !isAbort(error)) await running.fail(messageOf(error));
    } finally {
      await running.close();
    }
    return wait?.kind !== "time";
  }

  async #take(session: Session, running: ChatTurn, reserve: number): Promise<void> {
    const agent = agentNamed(this.#context, session.agent);
    if (!agent) return running.fail(`There is no agent named "${session.agent}" any more.`);
    const failure = this.#agent?.session.alive ? null : await this.#startAgent(session, agent, running.signal);
    if (failure?.kind === "failed") return running.fail(failure.message, failure.reason);
    if (!this.#agent) return; // the start was interrupted
    const { session: agentSession, knowsChat } = this.#agent;
    const earlier = knowsChat ? null : await chatForAgent(this.#context.store, session, running.id);
    const admitted = await admitTurn(this.#context, agent, reserve, running.signal);
    if (!admitted) return;
    const outcome = await running
      .prompt(admitted, agentSession, earlier, this.#withPersona)
      .finally(() => admitted.close());
    this.#agent.knowsChat ||= outcome.kind === "ended";
    if (spoilsSession(outcome)) await agentSession.close();
  }

  /** Null if the agent's session is open, and otherwise how its start ended. */
  async #startAgent(session: Session, agent: Agent, signal: AbortSignal): Promise<TurnOutcome | null> {
    await this.#agent?.session.close();
    this.#agent = null;
    this.#checkout ??= await takeCheckout(this.#context, session, { purpose: "work", reservedFor: "chat" });
    const checkout = this.#checkout;
    const { base, conversation } = session;
    const { folder } = session.settings;
    if (!checkout.holds(base)) {
      const context = { ...this.#context, signal, settingsStamp: stampOfSettings(this.#context.env) };
      await prepareForAgent(context, session, checkout, { head: base, version: base });
    }
    const resume = conversation?.cwd === checkout.path ? conversation : null;
    const opening = await launchAgent(this.#context, {
      agent,
      cwd: checkout.path,
      privateFolder: checkout.privateFolder,
      env: { ...checkout.env, STEADYHAND_SESSION: session.id },
      systemPrompt: paragraphs(system.trim(), folder && `The user opened this chat in ${code(folder)}.`),
      tools: null,
      attended: true,
      resume: resume?.id ?? null,
      costSoFar: resume?.cost,
      startSeconds: START_SECONDS,
      signal,
    });
    if ("outcome" in opening) return opening.outcome;
    const { id, resumed } = opening.session;
    this.#agent = { session: opening.session, knowsChat: resumed };
    await this.#commit({ type: "opened", conversation: { id, cwd: checkout.path }, resumed });
    return null;
  }

  async #commit(result: HolderResult): Promise<Session> {
    return (await this.#context.store.sessions.commit(this.#id, { ...result, epoch: this.#epoch })).session;
  }
}
