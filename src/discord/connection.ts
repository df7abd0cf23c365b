// One connection to Discord. discord.js runs in a worker thread, since it throws from its own timers and sockets, sleeps
// through rate limits, and can reconnect after it was told to stop. Ending the thread ends all of that, and only that.

import { Worker } from "node:worker_threads";
import { type DiscordConfig, roomsOf } from "../config/discord.ts";
import { Failure, messageOf } from "../core/errors.ts";
import type { Bot, ClientCommand, Event, Login, Report, Request, RequestFailure } from "./client-protocol.ts";
import { badToken, gatewayClosed, Refusal, unreachable } from "./faults.ts";

const GOODBYE_MS = 1000;
const LOGIN = 0;

export class DiscordConnection {
  readonly connected: Promise<Bot>;
  /** Resolves once the thread is gone, which `signal` asks for. */
  readonly closed: Promise<void>;
  readonly #thread: Worker;
  readonly #signal: AbortSignal;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  readonly #early: Event[] = [];
  #listener = (event: Event): void => void this.#early.push(event);
  #last = LOGIN;

  /** `end` is told why the line is of no more use, and must abort `signal`. */
  constructor(entry: URL, config: DiscordConfig, token: string, signal: AbortSignal, end: (why: Failure) => void) {
    signal.throwIfAborted();
    const workerData: Login = { token, apiUrl: config.apiUrl, rooms: roomsOf(config) };
    const thread = new Worker(entry, { workerData, execArgv: [] });
    this.#thread = thread;
    this.#signal = signal;
    this.connected = this.#answerTo(LOGIN);
    this.closed = new Promise((resolve) => thread.once("exit", () => resolve()));

    const failureOf = ({ status, code, message }: RequestFailure): Failure =>
      status === null ? unreachable(config, message) : new Refusal(status, code, message);
    thread.on("error", (error) => end(unreachable(config, messageOf(error))));
    thread.on("exit", () => end(unreachable(config, "its client stopped")));
    const take = (report: Report): void => {
      if (report.kind === "event") this.#listener(report.event);
      else if (report.kind === "ready") this.#waiting.get(LOGIN)?.resolve(report.bot);
      else if (report.kind === "answer") this.#waiting.get(report.id)?.resolve(report.value);
      else if (report.kind === "closed") end(gatewayClosed(config, report.code));
      else if (report.trouble.status === 401) end(badToken(config));
      else if (report.id === null) end(unreachable(config, report.trouble.message));
      else this.#waiting.get(report.id)?.reject(failureOf(report.trouble));
    };
    thread.on("message", (report: Report) => {
      try {
        if (!signal.aborted) take(report);
      } catch (error) {
        end(new Failure("DISCORD_FAILED", `it sent something that cannot be read (${messageOf(error)}).`));
      }
    });
    signal.addEventListener("abort", () => {
      for (const { reject } of this.#waiting.values()) reject(signal.reason);
      thread.postMessage("close" satisfies ClientCommand);
      setTimeout(() => thread.terminate(), GOODBYE_MS).unref();
    });
  }

  /** Starts with the events that came before it. */
  listen(listener: (event: Event) => void): void {
    this.#listener = listener;
    for (const event of this.#early.splice(0)) listener(event);
  }

  async request<T>(request: Request): Promise<T> {
    this.#signal.throwIfAborted();
    const id = ++this.#last;
    this.#thread.postMessage({ id, request } satisfies ClientCommand);
    return this.#answerTo(id);
  }

  #answerTo<T>(id: number): Promise<T> {
    const answer = new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
    return answer.finally(() => this.#waiting.delete(id)) as Promise<T>;
  }
}
