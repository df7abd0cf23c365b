// One turn of a chat, and what the user does to it meanwhile: adjusts it, interrupts it, answers its requests.

import type { PermissionRequest } from "../../agents/permissions.ts";
import type { AgentSession } from "../../agents/session.ts";
import type { HolderResult } from "../../core/chat/decide.ts";
import { activeTurn, isUnderWay, type Session, type SessionTurn } from "../../core/chat/state.ts";
import { type FailureReason, type TurnOutcome, UNKNOWN_USAGE, type Usage } from "../../core/turn-outcome.ts";
import { clip, paragraphs } from "../../core/words.ts";
import type { ChangeSignal } from "../../store/change-signal.ts";
import type { Uses } from "../context.ts";
import type { AdmittedTurn } from "../logins/admit-turn.ts";
import type { WithPersona } from "../prompts/persona-preamble.ts";
import { MessageDelivery } from "../turns/message-delivery.ts";
import { maskOutcome, Transcript } from "../turns/transcript.ts";

/** `stop` aborts when the chat's holder must stop. */
export type ChatTurnContext = Uses<"store" | "masker"> & { changes: ChangeSignal; stop: AbortSignal };
type Commit = (result: HolderResult) => Promise<Session>;

/** In characters. What is longer is shown by its two ends, with how much is left out. */
const LONGEST_REQUEST = 16_000;

export class ChatTurn {
  readonly id: string;
  /** Aborts when the turn is interrupted, or its holder must stop. */
  readonly signal: AbortSignal;
  readonly #context: ChatTurnContext;
  readonly #session: Session;
  readonly #commit: Commit;
  readonly #interrupt = new AbortController();
  readonly #unlisten: () => void;
  readonly #answers = new Map<string, (option: string | null) => void>();
  /** Set while a prompt runs. */
  #delivery: MessageDelivery | null = null;
  /** Reads of the session and writes to it, one after another. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(context: ChatTurnContext, session: Session, turn: SessionTurn, commit: Commit) {
    this.id = turn.id;
    this.signal = AbortSignal.any([context.stop, this.#interrupt.signal]);
    this.#context = context;
    this.#session = session;
    this.#commit = commit;
    this.#unlisten = context.changes.listen(() => this.#enqueue(() => this.#readSession()));
    this.signal.addEventListener("abort", () => {
      for (const answer of this.#answers.values()) answer(null);
    });
  }

  /** `earlier` is the conversation so far, or null if the agent has it. */
  async prompt(
    admitted: AdmittedTurn,
    agent: AgentSession,
    earlier: string | null,
    withPersona: WithPersona,
  ): Promise<TurnOutcome> {
    const { store, masker } = this.#context;
    const { id, epoch, settings } = this.#session;
    const last = this.#session.turns.at(-1);
    // A prompt that was cut short for an adjustment is not sent again to an agent that still has it.
    const continues = last?.prompted === true && earlier === null;
    const inEarlier = last !== undefined && isUnderWay(last);
    const turn = activeTurn(await this.#commit({ type: "started", turn: this.id }));
    const adjustments = (turn?.adjustments ?? []).filter(({ state }) => state === "waiting");
    const text = paragraphs(
      earlier && `The conversation so far:\n\n${earlier}\n\nThe user now says:`,
      !continues && !inEarlier && turn?.text,
      ...adjustments.map((one) => one.text),
    );
    const images = await Promise.all(
      (continues ? [] : (turn?.images ?? [])).map((image) => store.sessions.image(id, image)),
    );
    const transcript = new Transcript(masker, { session: id, role: "chat" }, (batch) =>
      store.sessions.append(id, epoch, this.id, batch),
    );
    const delivery = new MessageDelivery(agent, transcript, adjustments, (arrived) =>
      this.#commit({ type: "adjusted", turn: this.id, adjustments: arrived }),
    );
    delivery.interrupted.addEventListener("abort", () => this.#interrupt.abort());
    this.#delivery = delivery;
    this.#enqueue(() => this.#readSession()); // an adjustment may have been stored since the turn started
    const { outcome, usage } = await admitted.prompt(agent, withPersona(text), {
      // The user is there to interrupt, and a request for permission may wait for them.
      silenceSeconds: settings.limits.turnSeconds,
      turnSeconds: settings.limits.turnSeconds,
      signal: AbortSignal.any([this.signal, transcript.failed]),
      images,
      askPermission: (request) => this.#ask(request),
      onEvent: (event) => {
        // Text counts too. If it only reports an error, the user is there to read that.
        delivery.promptArrived();
        transcript.add(event.kind, event.text, event.ref);
      },
    });
    if (outcome.kind === "ended") delivery.promptArrived();
    this.#delivery = null;
    // A write that is refused has cut the turn short already.
    await delivery.close().catch(() => {});
    await Promise.all([transcript.close(), this.#queue]);
    if (!this.#context.stop.aborted) await this.#end(outcome, usage); // otherwise letting go of the session ends it, and says why
    return outcome;
  }

  fail(message: string, reason: FailureReason = "start"): Promise<void> {
    return this.#end({ kind: "failed", reason, message }, UNKNOWN_USAGE);
  }

  async close(): Promise<void> {
    this.#unlisten();
    this.#interrupt.abort();
    await this.#queue;
  }

  async #end(outcome: TurnOutcome, usage: Usage): Promise<void> {
    await this.#commit({ type: "ended", turn: this.id, outcome: maskOutcome(this.#context.masker, outcome), usage });
  }

  async #readSession(): Promise<void> {
    const { session } = await this.#context.store.sessions.read(this.#session.id);
    const turn = activeTurn(session);
    if (turn?.id !== this.id) return this.#interrupt.abort();
    for (const { id, chosen } of turn.state.kind === "running" ? turn.state.permissions : []) {
      if (chosen !== null) this.#answers.get(id)?.(chosen);
    }
    for (const adjustment of turn.adjustments) {
      if (adjustment.state === "waiting" && !this.signal.aborted) this.#delivery?.send(adjustment);
    }
  }

  #ask({ id, title, options }: PermissionRequest): Promise<string | null> {
    if (this.signal.aborted) return Promise.resolve(null);
    const clean = (text: string): string => clip(this.#context.masker.clean(text), LONGEST_REQUEST);
    const permission = {
      id,
      title: clean(title),
      options: options.map((option) => ({ ...option, name: clean(option.name) })),
    };
    return new Promise((resolve) => {
      this.#answers.set(permission.id, resolve);
      this.#enqueue(() => this.#commit({ type: "asked", turn: this.id, permission }));
    });
  }

  /** A write that is refused means that the turn is no longer this holder's. */
  #enqueue(work: () => Promise<unknown>): void {
    this.#queue = this.#queue.then(work).catch(() => this.#interrupt.abort());
  }
}
