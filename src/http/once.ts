// Carries out a request that has a key at most once, however often it is sent.

import type { Sql } from "../store/database.ts";
import { type KeyedRequest, type Requests, recordRequest } from "../store/requests.ts";

/** Records the request in the transaction that makes its change, with the id of what it made or changed. */
export type Recorder = (sql: Sql, id: string) => Promise<void>;

interface Work {
  first(record: Recorder): Promise<object>;
  /** Answers a repeat with how things stand now. Without it, a repeat gets the first answer. */
  again?(id: string): Promise<object>;
}

export class Once {
  readonly #requests: Requests;
  /** By route and key, the last request that is under way or waits. */
  readonly #last = new Map<string, Promise<unknown>>();

  constructor(requests: Requests) {
    this.#requests = requests;
  }

  /** A repeat that arrives early waits for the first. Only success uses up a key. */
  async run(request: KeyedRequest, work: Work): Promise<object> {
    const name = `${request.route} ${request.key}`;
    const start = (): Promise<object> => this.#answer(request, work);
    const answer = this.#last.get(name)?.then(start, start) ?? start();
    this.#last.set(name, answer);
    try {
      return await answer;
    } finally {
      if (this.#last.get(name) === answer) this.#last.delete(name);
    }
  }

  /** It waits for a request with this key that is under way. */
  async wasCarriedOut(key: string): Promise<boolean> {
    await Promise.allSettled([...this.#last].filter(([name]) => name.endsWith(` ${key}`)).map(([, answer]) => answer));
    return this.#requests.has(key);
  }

  async #answer(request: KeyedRequest, { first, again }: Work): Promise<object> {
    const outcome = await this.#requests.outcomeOf(request);
    if (outcome) return again ? again(idOf(outcome)) : outcome;
    const answer = await first((sql, id) => recordRequest(sql, request, { id }));
    await this.#requests.record(request, again ? { id: idOf(answer) } : answer);
    return answer;
  }
}

function idOf(outcome: object): string {
  return (outcome as { id: string }).id;
}
