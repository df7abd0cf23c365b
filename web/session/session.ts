// Talks to the server about one session, and feeds each answer to its reducer. It outlives the page that shows it.

import { listen } from "../api/events.ts";
import { asApiError, post, read, retryDelay } from "../api/http.ts";
import type { PlanView, SessionView } from "../api/types.ts";
import { Cell, oneEach } from "../cell.ts";
import { type DraftImage, draftImages, removeImages, urlOf } from "../chat/images.ts";
import { clearSent, draftText, Unconfirmed } from "../drafts.ts";
import { sessionRoute } from "../paths.ts";
import { activityOf, canSend, reduce, type SessionEvent, UNREAD } from "./state.ts";

export interface Written {
  text: string;
  images: DraftImage[];
  /** False for a quick prompt, which leaves the draft alone. */
  drafted: boolean;
}

export class Session {
  readonly state = new Cell(UNREAD);
  /** The names of its drafts: the message, the adjustment, and what is added to a plan. */
  readonly draft: string;
  readonly adjustDraft: string;
  readonly planDraft: string;
  /** The message box has the words of an adjustment whose turn ended before it was sent. */
  readonly tookAdjustment = new Cell(false);
  readonly #id: string;
  readonly #route: string;
  readonly #messages: Unconfirmed<{ text: string; images: string[]; drafted: boolean }>;
  readonly #adjustments: Unconfirmed<{ text: string; turn: string }>;
  readonly #plans: Unconfirmed<{ text: string }>;
  readonly #posting = new Set<string>();
  #shown = false;
  #reading: "no" | "yes" | "overtaken" = "no";
  #retry: number | undefined;

  constructor(id: string) {
    this.#id = id;
    this.#route = sessionRoute(id);
    this.draft = `chat.${id}`;
    this.adjustDraft = `chat.${id}.adjust`;
    this.planDraft = `plan.${id}`;
    this.#messages = new Unconfirmed(this.draft);
    this.#adjustments = new Unconfirmed(this.adjustDraft);
    this.#plans = new Unconfirmed(this.planDraft);
  }

  /** Keeps the state current until the returned function is called. */
  watch(): () => void {
    this.#shown = true;
    void this.#refresh();
    const stop = listen((event) => {
      const changed = event.type === "lost" || (event.type === "session" && event.id === this.#id);
      // After a failure, only a new connection is reason to cut the wait short.
      if ((changed && this.state.get().failures === 0) || event.type === "hello" || event.type === "back")
        void this.#refresh();
    });
    return () => {
      this.#shown = false;
      clearTimeout(this.#retry);
      stop();
    };
  }

  async send({ text, images, drafted }: Written): Promise<void> {
    if (!canSend(activityOf(this.state.get()))) return;
    const key = this.#messages.keyFor({ text, images: images.map(({ id }) => id), drafted });
    if (this.#posting.has(key)) return;
    const outgoing = { key, text, images: images.map(urlOf) };
    if (drafted) this.tookAdjustment.set(false);
    this.#posting.add(key);
    this.#apply({ type: "sent", message: outgoing });
    try {
      const body = { text, key, images: images.map(({ mimeType, data }) => ({ mimeType, data })) };
      const { id } = await post<{ id: string }>(`${this.#route}/turns`, body);
      this.#apply({ type: "taken", turn: id, message: outgoing });
      this.#clearMessages([key]);
    } catch (thrown) {
      const error = asApiError(thrown);
      const running = error.code === "TURN_RUNNING" ? error.activeTurnId : null;
      this.#apply({ type: "refused", message: outgoing, running });
      if (running === null && this.#messages.has(key)) throw error;
    } finally {
      this.#posting.delete(key);
      void this.#refresh();
    }
  }

  interrupt(turn: string): Promise<void> {
    return this.#act(`turns/${encodeURIComponent(turn)}/interrupt`);
  }

  adjust(turn: string, text: string): Promise<void> {
    const key = this.#adjustments.keyFor({ text, turn });
    return this.#act(`turns/${encodeURIComponent(turn)}/adjust`, { text, key });
  }

  permit(permission: string, option: string): Promise<void> {
    return this.#act(`permissions/${encodeURIComponent(permission)}`, { option });
  }

  async makePlan(text: string): Promise<PlanView> {
    const key = this.#plans.keyFor({ text });
    const plan = await post<PlanView>(`${this.#route}/plan`, { key, ...(text.trim() && { text }) });
    this.clearPlanned([{ key }]);
    return plan;
  }

  /** Takes what these plans were made with out of the draft. */
  clearPlanned(plans: { key: string | null }[]): void {
    const made = this.#plans.settle((key) => plans.some((plan) => plan.key === key));
    for (const { text } of made) clearSent(this.planDraft, text);
  }

  async delete(): Promise<void> {
    await post(this.#route, {}, "DELETE").catch((error: unknown) => {
      if (asApiError(error).code !== "NO_SESSION") throw error; // it is gone, as was asked
    });
    for (const posted of [this.#messages, this.#adjustments, this.#plans]) posted.settle(() => true);
    for (const name of [this.draft, this.adjustDraft, this.planDraft]) draftText(name).set("");
    const images = draftImages(this.draft).get();
    removeImages(
      this.draft,
      images.map(({ id }) => id),
    );
  }

  #see(view: SessionView): void {
    this.#apply({ type: "read", view });
    this.#clearMessages(view.turns.map(({ key }) => key));
    const keys = view.turns.flatMap(({ adjustments }) => adjustments.map(({ key }) => key));
    for (const { text } of this.#adjustments.settle((key) => keys.includes(key))) clearSent(this.adjustDraft, text);
    if (activityOf(this.state.get()).kind === "idle") this.#moveAdjustment();
  }

  /** With no turn left to take it, an adjustment goes to the message box, unsent. */
  #moveAdjustment(): void {
    const [from, to] = [draftText(this.adjustDraft), draftText(this.draft)];
    this.#adjustments.settle(() => true);
    if (from.get().trim() !== "") {
      to.set(to.get().trim() === "" ? from.get() : `${to.get()}\n\n${from.get()}`);
      this.tookAdjustment.set(true);
    }
    from.set("");
  }

  async #act(route: string, body?: object): Promise<void> {
    try {
      this.#see(await post<SessionView>(`${this.#route}/${route}`, body));
    } catch (error) {
      void this.#refresh();
      throw error;
    }
  }

  /** The server has the messages with these keys. */
  #clearMessages(keys: (string | null)[]): void {
    for (const { text, images, drafted } of this.#messages.settle((key) => keys.includes(key))) {
      if (drafted) clearSent(this.draft, text);
      removeImages(this.draft, images);
    }
  }

  #apply(event: SessionEvent): void {
    this.state.set(reduce(this.state.get(), event));
  }

  /** One read at a time, so that reads which hang cannot use up the connections that Interrupt needs. */
  async #refresh(): Promise<void> {
    if (this.#reading !== "no") {
      this.#reading = "overtaken";
      return;
    }
    clearTimeout(this.#retry);
    try {
      do {
        this.#reading = "yes";
        this.#see(await read<SessionView>(this.#route));
      } while (this.#reading !== "yes");
    } catch (error) {
      const gone = asApiError(error).code === "NO_SESSION";
      this.#apply({ type: gone ? "gone" : "readFailed" });
      if (this.#shown && !gone) {
        this.#retry = window.setTimeout(() => this.#refresh(), retryDelay(this.state.get().failures));
      }
    } finally {
      this.#reading = "no";
    }
  }
}

export const sessionOf = oneEach((id) => new Session(id));
