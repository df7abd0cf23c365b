// Talks to the server about one session, and feeds each answer to its reducer. It outlives the page that shows it.

import { listen } from "../api/events.ts";
import { asApiError, post, read, retryDelay } from "../api/http.ts";
import type { SessionView } from "../api/types.ts";
import { Cell, oneEach } from "../cell.ts";
import { clearSent, type DraftImage, randomId, urlOf } from "../drafts.ts";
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
  readonly draft: string;
  readonly #id: string;
  readonly #route: string;
  /** By key, the messages that the server is not known to have. One that is sent again keeps its key. */
  readonly #unsure = new Map<string, Written>();
  readonly #posting = new Set<string>();
  #shown = false;
  #reading: "no" | "yes" | "overtaken" = "no";
  #retry: number | undefined;

  constructor(id: string) {
    this.#id = id;
    this.#route = sessionRoute(id);
    this.draft = `chat.${id}`;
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

  async send(message: Written): Promise<void> {
    if (!canSend(activityOf(this.state.get()))) return;
    const { text, images } = message;
    const key = [...this.#unsure].find(([, other]) => isSame(other, message))?.[0] ?? randomId();
    if (this.#posting.has(key)) return;
    const outgoing = { key, text, images: images.map(urlOf) };
    this.#unsure.set(key, message);
    this.#posting.add(key);
    this.#apply({ type: "sent", message: outgoing });
    try {
      const body = { text, key, images: images.map(({ mimeType, data }) => ({ mimeType, data })) };
      const { id } = await post<{ id: string }>(`${this.#route}/turns`, body);
      this.#apply({ type: "taken", turn: id, message: outgoing });
      this.#delivered(key);
    } catch (thrown) {
      const error = asApiError(thrown);
      const running = error.code === "TURN_RUNNING" ? error.activeTurnId : null;
      this.#apply({ type: "refused", message: outgoing, running });
      if (running === null && this.#unsure.has(key)) throw error;
    } finally {
      this.#posting.delete(key);
      void this.#refresh();
    }
  }

  interrupt(turn: string): Promise<void> {
    return this.#act(`turns/${encodeURIComponent(turn)}/interrupt`);
  }

  adjust(turn: string, text: string): Promise<void> {
    return this.#act(`turns/${encodeURIComponent(turn)}/adjust`, { text });
  }

  permit(permission: string, option: string): Promise<void> {
    return this.#act(`permissions/${encodeURIComponent(permission)}`, { option });
  }

  see(view: SessionView): void {
    this.#apply({ type: "read", view });
    for (const { key } of view.turns) if (key !== null) this.#delivered(key);
  }

  async #act(route: string, body?: object): Promise<void> {
    try {
      this.see(await post<SessionView>(`${this.#route}/${route}`, body));
    } catch (error) {
      void this.#refresh();
      throw error;
    }
  }

  #delivered(key: string): void {
    const message = this.#unsure.get(key);
    this.#unsure.delete(key);
    if (message?.drafted) clearSent(this.draft, message.text, message.images);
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
        this.see(await read<SessionView>(this.#route));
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

function isSame(one: Written, other: Written): boolean {
  const ids = ({ images }: Written): string => images.map(({ id }) => id).join();
  return one.text === other.text && ids(one) === ids(other);
}

export const sessionOf = oneEach((id) => new Session(id));
