// The part of a transcript that is loaded: opened at its end, paged backwards, and extended by events.

import { useEffect, useMemo } from "react";
import { listen } from "../api/events.ts";
import { type ApiError, asApiError, read, retryDelay } from "../api/http.ts";
import type { ApiEvent, Chunk, TranscriptPage } from "../api/types.ts";
import { Cell, useCell } from "../cell.ts";
import { withQuery } from "../paths.ts";
import { type Block, extend, looseStart, prepend } from "./blocks.ts";

/** A page left open all day lets go of what it has collected beyond this many characters. */
const MOST_KEPT = 8_000_000;
/** How many chunks may wait for a read to end. */
const MOST_EARLY = 1000;

interface Loaded {
  /** Null until the first page has come. */
  blocks: Block[] | null;
  /** There is more before the first block. */
  more: boolean;
  error: ApiError | null;
}

/** Takes one transcript's chunks out of an event. */
export type Picker = (event: Extract<ApiEvent, { type: "chunks" }>) => Chunk[];

export class Feed {
  readonly loaded = new Cell<Loaded>({ blocks: null, more: false, error: null });
  /** The user is at the end, and not reading something earlier. */
  following = true;
  readonly #route: string;
  readonly #closed = new AbortController();
  #first = 0;
  #last = 0;
  #size = 0;
  /** Kept back until the page before them has come, so that no block is shown cut in two. */
  #loose: Chunk[] = [];
  /** Set while a read is owed or under way: the chunks that events have brought meanwhile. */
  #early: Chunk[] | null = null;
  /** The read under way may leave a gap, so another must follow it. */
  #again = false;
  #paging = false;

  constructor(route: string) {
    this.#route = route;
  }

  /** Returns the function that closes it for good. */
  open(pick: Picker): () => void {
    void this.#catchUp(true);
    const stop = listen((event) => {
      if (event.type === "hello") void this.#catchUp(false);
      if (event.type !== "chunks") return;
      if (this.#early) this.#keepEarly(this.#early, pick(event));
      else this.#append(pick(event));
      if (!this.#early && this.following && this.#size > MOST_KEPT) void this.#catchUp(true);
    });
    return () => {
      stop();
      this.#closed.abort();
    };
  }

  async earlier(): Promise<void> {
    if (this.#paging || !this.loaded.get().more) return;
    this.#paging = true;
    const before = this.#first;
    const page = await this.#read({ before });
    this.#paging = false;
    if (page && before === this.#first) this.#prepend(page, this.loaded.get().blocks ?? []);
  }

  /** While reads fail for long, what events bring is dropped, and read afterwards instead. */
  #keepEarly(early: Chunk[], chunks: Chunk[]): void {
    if (early.push(...chunks) <= MOST_EARLY) return;
    early.length = 0;
    this.#again = true;
  }

  async #catchUp(fromEnd: boolean): Promise<void> {
    this.#again = this.#early !== null;
    if (this.#again) return;
    this.#early = [];
    const missed = fromEnd ? null : await this.#read({ after: this.#last });
    if (missed && !missed.more) this.#append(missed.items);
    else {
      const end = await this.#read({});
      if (!end) return;
      this.#loose = [];
      this.#size = 0;
      this.#last = end.items.at(-1)?.position ?? 0;
      this.#prepend(end, []);
    }
    const early = this.#early;
    this.#early = null;
    // A new stream began during the read, so there may be a gap between the two.
    if (this.#again) await this.#catchUp(false);
    else this.#append(early);
  }

  #prepend({ items, more }: TranscriptPage, later: Block[]): void {
    const chunks = [...items, ...this.#loose];
    this.#first = items[0]?.position ?? 0;
    this.#loose = chunks.splice(0, more ? looseStart(chunks) : 0);
    this.#update({ blocks: prepend(extend([], chunks), later), more });
  }

  #append(chunks: Chunk[]): void {
    const fresh = chunks.filter(({ position }) => position > this.#last);
    if (fresh.length === 0) return;
    for (const { position, text } of fresh) {
      this.#last = position;
      this.#size += text.length;
    }
    this.#update({ blocks: extend(this.loaded.get().blocks ?? [], fresh) });
  }

  /** Tries until it works. Null if it never can, or the feed was closed. */
  async #read(where: { before?: number; after?: number }): Promise<TranscriptPage | null> {
    const { signal } = this.#closed;
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        const page = await read<TranscriptPage>(withQuery(this.#route, where), signal);
        if (this.loaded.get().error) this.#update({ error: null });
        return page;
      } catch (thrown) {
        const error = asApiError(thrown);
        this.#update({ error });
        if (!error.transient) break;
        await new Promise((resolve) => setTimeout(resolve, retryDelay(failures)));
      }
    }
    return null;
  }

  #update(change: Partial<Loaded>): void {
    this.loaded.set({ ...this.loaded.get(), ...change });
  }
}

/** `pick` may change only when `route` does. */
export function useFeed(route: string, pick: Picker): [Feed, Loaded] {
  const feed = useMemo(() => new Feed(route), [route]);
  useEffect(() => feed.open(pick), [feed, pick]);
  return [feed, useCell(feed.loaded)];
}
