// What applies owe and have written, kept on disk. What is owed is recorded before the change that causes it.

import { join } from "node:path";
import * as z from "zod";
import { readBytes, replaceFile, unwritable } from "../harness/disk.ts";
import { personaFolder } from "./locks.ts";
import { APPLY_STATES, TARGETS } from "./rules/apply.ts";

const RECORD = z.object({
  /** Null unless Hermes is owed a refresh. Then each conversation that was tried, with the prompt that has to be gone. */
  refresh: z.array(z.tuple([z.string(), z.string()])).nullable(),
  reloadOwed: z.boolean(),
  /** systemd forgets at a reload that a running gateway began on older units. */
  reloadedAt: z.number(),
  /** We stopped T3 Code, or were about to. */
  t3StartOwed: z.boolean(),
  /** By path, the hashes of the contents that are ours. */
  written: z.record(z.string(), z.array(z.string())),
  last: z.array(z.object({ target: z.enum(TARGETS), state: z.enum(APPLY_STATES), reason: z.string() })),
});

type Kept = z.infer<typeof RECORD>;

const NOTHING: Kept = { refresh: null, reloadOwed: false, reloadedAt: 0, t3StartOwed: false, written: {}, last: [] };

export class ApplyRecord {
  readonly #path: string;
  #kept: Kept;

  constructor(home: string) {
    this.#path = join(personaFolder(home), "record.json");
    const bytes = readBytes(this.#path);
    try {
      this.#kept = bytes ? RECORD.parse(JSON.parse(bytes.toString())) : NOTHING;
    } catch {
      this.#kept = { ...NOTHING, refresh: [], reloadOwed: true }; // it cannot say that nothing is owed
    }
  }

  get now(): Readonly<Kept> {
    return this.#kept;
  }

  /** Only for the apply that has the lock. It is on disk when this returns. */
  keep(changes: Partial<Kept>): void {
    const next = { ...this.#kept, ...changes };
    const text = JSON.stringify(next);
    try {
      if (text !== JSON.stringify(this.#kept)) replaceFile(this.#path, Buffer.from(`${text}\n`), 0o600);
    } catch (error) {
      throw unwritable("BAD_HARNESS_FILE", this.#path, error);
    }
    this.#kept = next;
  }
}
