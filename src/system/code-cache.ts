// Keeps V8's compiled code for a run's scripts in one file. It lies in the temporary folder, so that a command which only
// reads leaves the home untouched. Anything that goes wrong with it only makes a start slower.

import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** Each command of each version has one, of up to a few megabytes. */
const FILES_KEPT = 200;
/** A long-running process is usually ended by a signal, so it does not wait for its exit to keep its code. */
const WARM_AFTER_MS = 1000;
const WORD_BYTES = 8;

export class CodeCache {
  readonly #folder = join(process.env.TMPDIR || "/tmp", `steadyhand-code-${process.geteuid?.()}`);
  readonly #path: string;
  readonly #code: Map<string, Buffer>;
  readonly #scripts = new Map<string, Script>();
  #isStale = false;

  constructor(name: string) {
    this.#path = join(this.#folder, `${name}-${process.version}-${process.arch}`);
    try {
      this.#code = this.#isPrivate() ? unpack(readFileSync(this.#path)) : new Map();
    } catch {
      this.#code = new Map();
    }
  }

  /** Runs a script and gives its value. One `key` must always stand for the same source. */
  evaluate<Value>(key: string, source: string, filename: string): Value {
    const cachedData = this.#code.get(key);
    const script = new Script(source, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) this.#writeLater();
    this.#scripts.set(key, script);
    return script.runInThisContext();
  }

  /** V8 compiles a function at its first call, so there is more to keep after the run. */
  #writeLater(): void {
    if (this.#isStale) return;
    this.#isStale = true;
    setTimeout(() => this.#write(), WARM_AFTER_MS).unref();
    // A run that failed has compiled little of what the next one needs.
    process.once("exit", (code) => code === 0 && this.#write());
  }

  /** The code of other scripts stays. The file appears whole or not at all. */
  #write(): void {
    const code = [...this.#scripts].map(([key, script]) => [key, script.createCachedData()] as const);
    const draft = `${this.#path}.${process.pid}`;
    try {
      if (!lstatSync(this.#folder, { throwIfNoEntry: false })) mkdirSync(this.#folder, { mode: 0o700 });
      if (!this.#isPrivate()) return;
      try {
        writeFileSync(draft, pack(new Map([...this.#code, ...code])), { flush: true });
        renameSync(draft, this.#path);
      } finally {
        rmSync(draft, { force: true });
      }
      this.#prune();
    } catch {}
  }

  /** What is in it gets run, so nobody else may be able to write there. */
  #isPrivate(): boolean {
    const stats = lstatSync(this.#folder, { throwIfNoEntry: false });
    return stats?.isDirectory() === true && stats.uid === process.geteuid?.() && (stats.mode & 0o077) === 0;
  }

  #prune(): void {
    const files = readdirSync(this.#folder)
      .map((name) => join(this.#folder, name))
      .map((path) => ({ path, written: lstatSync(path).mtimeMs }))
      .sort((a, b) => b.written - a.written);
    for (const { path } of files.slice(FILES_KEPT)) rmSync(path, { force: true });
  }
}

/** A line of JSON with each script's key and size, and then their code. V8 copies code that does not start at a word. */
function pack(code: Map<string, Buffer>): Buffer {
  const sizes = [...code].map(([key, { length }]) => [key, length]);
  const line = `${JSON.stringify(sizes)}\n`;
  const padding = " ".repeat(WORD_BYTES - (Buffer.byteLength(line) % WORD_BYTES));
  return Buffer.concat([Buffer.from(padding + line), ...code.values()]);
}

/** V8 trusts what it is given, so a file of the wrong size gives nothing. */
function unpack(file: Buffer): Map<string, Buffer> {
  let offset = file.indexOf("\n") + 1;
  const code = new Map<string, Buffer>();
  for (const [key, size] of JSON.parse(file.toString("utf8", 0, offset)) as [string, number][]) {
    code.set(key, file.subarray(offset, offset + size));
    offset += size;
  }
  return offset === file.length ? code : new Map();
}
