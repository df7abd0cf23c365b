// What the tests of confinement share.

import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inject, test } from "vitest";
import which from "which";
import { CONFINEMENT, world } from "../support/world.ts";

/** The run says at its start why these are skipped, where they are. */
export const confined = test.runIf(CONFINEMENT === "bubblewrap");

/** A world laid out as most machines are: the repository and steadyhand's home are inside the user's home folder. */
export function homeWorld({ has = {}, ...options } = {}) {
  const w = world({ roles: { reviewer: null }, ...options });
  w.env.HOME = w.root;
  for (const [path, text] of Object.entries(has)) {
    mkdirSync(dirname(join(w.root, path)), { recursive: true });
    writeFileSync(join(w.root, path), text);
  }
  return w;
}

/** Gives a world a PATH of its own: the usual tools without those in `except`, and the machine's programs in `more`. */
export function changeTools(w, { except = [], more = [] }): string {
  const [usual, bin] = [inject("fixtures").bin, join(w.root, "tools")];
  mkdirSync(bin);
  for (const name of readdirSync(usual)) if (!except.includes(name)) symlinkSync(join(usual, name), join(bin, name));
  for (const name of more) symlinkSync(which.sync(name), join(bin, name));
  w.env.PATH = bin;
  return bin;
}

export const briefWith = (check) => `# Greet\n\n## Goal: Greet\n\n- Check: \`test -f hello.txt && ${check}\`\n`;
