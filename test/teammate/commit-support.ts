// What the tests of commits, hooks and signatures share.

import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";

export const BRANCH = "steadyhand/greet";
export const SIGN_OFF = "Signed-off-by: Test <test@example.invalid>";
export const TRAILERS = "Steadyhand-Plan: greet\nSteadyhand-Goal: G1";
export const NO_REVIEWER = { reviewer: null };

/** `path` is from the repository's root, or full. */
export function writeScript(w, path, body) {
  const file = resolve(w.repo, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\n${body}\n`);
  chmodSync(file, 0o755);
}

export const messageOf = (w, commit = BRANCH) => w.git("log", "-1", "--format=%B", commit);
