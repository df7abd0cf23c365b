// The only source of chance in a run, so that its seed repeats it.

import { createHash } from "node:crypto";

export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = createHash("sha256").update(String(seed)).digest().readUInt32BE() || 1;
  }

  /** From 0 up to 1, by xorshift. */
  fraction(): number {
    this.#state ^= this.#state << 13;
    this.#state ^= this.#state >>> 17;
    this.#state ^= this.#state << 5;
    return (this.#state >>> 0) / 2 ** 32;
  }

  /** Both ends are included. */
  int(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<const T>(items: readonly T[]): T {
    return items[this.int(0, items.length - 1)] as T;
  }

  some<T>(items: readonly T[], probability: number): T[] {
    return items.filter(() => this.chance(probability));
  }

  times<T>(least: number, most: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.int(least, most) }, (_, index) => make(index));
  }

  weighted<Key extends string>(weights: Record<Key, number>): Key {
    const options = Object.entries(weights) as [Key, number][];
    let left = this.fraction() * options.reduce((sum, [, weight]) => sum + weight, 0);
    for (const [key, weight] of options) {
      left -= weight;
      if (left < 0) return key;
    }
    throw new Error("No option has any weight.");
  }
}
