// Where an install may write and delete. This comes from the harnesses' own places, never from a manifest.

import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Context } from "../app/process/context.ts";
import { inRealFolder, isBelow, realPath } from "./disk.ts";
import type { Harness, Layout } from "./harnesses/harness.ts";
import { HARNESSES } from "./harnesses/index.ts";

export function layoutOf({ env }: Context, harness: Harness): Layout {
  return harness.layout(env.HOME || homedir(), env);
}

/** Every path that it is asked about is in a real folder. */
export class AllowedPaths {
  readonly #home: string;
  /** One for each harness that reads it. */
  readonly #roots: string[];
  readonly #files: string[];
  /** Where those files lead, if they are links. */
  readonly #targets: string[];

  constructor(context: Context) {
    const layouts = HARNESSES.map((harness) => layoutOf(context, harness));
    const home = realPath(context.home);
    // A link from a harness's folder into our home must not make the store, or a checkout, part of an install.
    const places = (paths: string[], place: (path: string) => string): string[] =>
      paths.flatMap((path) => {
        const real = place(path);
        return isBelow(real, home) && real !== join(home, relative(context.home, path)) ? [] : [real];
      });
    const roots = layouts.flatMap(({ skills, subagents }) => [skills, ...(subagents ? [subagents.folder] : [])]);
    const files = layouts.flatMap((layout) => layout.files);
    this.#home = home;
    this.#roots = places([...roots, join(context.home, "bin")], realPath);
    this.#files = places(files, inRealFolder);
    this.#targets = places(files, realPath);
  }

  #rootsOf(path: string): string[] {
    return this.#roots.filter((root) => isBelow(path, root) && isBelow(path, this.#home) === isBelow(root, this.#home));
  }

  /** Whether a whole file there may be ours. */
  hasFile(path: string): boolean {
    return this.#files.includes(path) || this.#rootsOf(path).length > 0;
  }

  /** Whether entries of ours may be in that file. */
  hasEntries(path: string): boolean {
    return this.#targets.includes(path);
  }

  /** Whether a second harness reads it, with steadyhand installed or not. */
  isShared(path: string): boolean {
    return this.#rootsOf(path).length > 1;
  }

  /** Only ever removed when it is empty. One that an install made on the way to a root counts too. */
  hasFolder(path: string): boolean {
    if (path === this.#home) return false;
    const leadsTo = (root: string): boolean => root === path || isBelow(root, path);
    return this.hasFile(path) || [...this.#roots, ...[...this.#files, ...this.#targets].map(dirname)].some(leadsTo);
  }
}
