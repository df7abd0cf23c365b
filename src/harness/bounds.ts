// Where an install may write and delete. This comes from the harnesses' own places, never from a manifest.

import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Context } from "../app/context.ts";
import { inRealFolder, isBelow, realPath } from "./disk.ts";
import type { Harness, Layout } from "./harnesses/harness.ts";
import { HARNESSES } from "./harnesses/index.ts";

export function layoutOf({ env }: Context, harness: Harness): Layout {
  return harness.layout(env.HOME || homedir(), env);
}

export class Bounds {
  readonly #home: string;
  readonly #roots: string[];
  readonly #named: string[];

  constructor(context: Context) {
    const layouts = HARNESSES.map((harness) => layoutOf(context, harness));
    this.#home = realPath(context.home);
    const roots = layouts.flatMap(({ skills, subagents }) => [skills, ...(subagents ? [subagents.folder] : [])]);
    this.#roots = [...roots, join(context.home, "bin")].map((root) => realPath(root));
    this.#named = layouts.flatMap(({ files }) => files.flatMap((path) => [inRealFolder(path), realPath(path)]));
  }

  /** `path` is in a real folder. */
  hasFile(path: string): boolean {
    // A harness's folder may be linked to anywhere, our own home too.
    if (isBelow(path, this.#home) && !isBelow(path, join(this.#home, "bin"))) return false;
    return this.#named.includes(path) || this.#roots.some((root) => isBelow(path, root));
  }

  /** Only ever removed when it is empty. One that an install made on the way to a root counts too. */
  hasFolder(path: string): boolean {
    if (path === this.#home) return false;
    const leadsTo = (root: string): boolean => root === path || isBelow(root, path);
    return this.hasFile(path) || [...this.#roots, ...this.#named.map(dirname)].some(leadsTo);
  }
}
