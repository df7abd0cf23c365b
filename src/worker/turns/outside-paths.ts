// Finds the paths in the user's own checkout that an unconfined agent's tool calls name.

import { homedir } from "node:os";
import { relative, resolve } from "node:path";
import { isWithin } from "../../system/files.ts";
import { type ConfineContext, usersFolders } from "../confinement.ts";

const MOST_PATHS = 100;
/** The members of a call's input that hold what is written, and not where. */
const CONTENT = /content|text|string$|diff|description/i;

export class OutsidePaths {
  /** Each from the root of its work tree. */
  readonly found = new Set<string>();
  readonly #roots: string[];
  readonly #ours: string;
  readonly #usersHome: string;
  readonly #pattern: RegExp;

  constructor(context: ConfineContext) {
    this.#roots = usersFolders(context).sort((a, b) => b.length - a.length);
    this.#ours = context.home;
    this.#usersHome = context.env.HOME || homedir();
    const roots = this.#roots.map((root) => root.replace(/[^\w/]/g, "\\$&"));
    this.#pattern = new RegExp(`(?<![\\w./-])(?:${[...roots, "~", "\\$HOME"].join("|")})[^\\s'"\`;:,|&<>()]*`, "g");
  }

  /** `input` is any part of a tool call. */
  readonly read = (input: unknown): void => {
    if (typeof input === "string") for (const [path] of input.matchAll(this.#pattern)) this.#add(path);
    else if (input instanceof Object)
      for (const [key, value] of Object.entries(input)) if (!CONTENT.test(key)) this.read(value);
  };

  #add(written: string): void {
    const path = resolve("/", written.replace(/^(~|\$HOME)(?=\/)/, this.#usersHome));
    const root = this.#roots.find((one) => isWithin(path, one));
    if (root && !isWithin(path, this.#ours) && this.found.size < MOST_PATHS)
      this.found.add(relative(root, path) || ".");
  }
}
