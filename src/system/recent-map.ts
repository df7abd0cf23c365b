// A map for caches, which forgets what was set longest ago.

export class RecentMap<K, V> extends Map<K, V> {
  readonly #most: number;

  /** It keeps the `most` entries that were set last. */
  constructor(most: number) {
    super();
    this.#most = most;
  }

  override set(key: K, value: V): this {
    this.delete(key);
    super.set(key, value);
    for (const oldest of this.keys()) {
      if (this.size <= this.#most) break;
      this.delete(oldest);
    }
    return this;
  }
}
