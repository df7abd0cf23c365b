// What the tests of merging, opening and parallel goals share.

import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const goal = (title, check, after = "") =>
  `\n## Goal: ${title}\n\n${after && `After: ${after}\n\n`}Check: \`${check}\`\n`;

/** An agent's gate, for a check. */
export const gateCommand = (name) =>
  `touch $CONTROL/${name}.reached; until test -f $CONTROL/${name}.open; do sleep 0.05; done`;

/** All that is the user's in their repository: refs, index and files. */
export function stateOf(w) {
  const paths = readdirSync(w.repo, { recursive: true }).filter(
    (path) => !path.startsWith(".git/") && statSync(join(w.repo, path)).isFile(),
  );
  return {
    refs: w.git("for-each-ref"),
    index: w.git("ls-files", "--stage"),
    files: Object.fromEntries([...paths, ".git/HEAD"].map((path) => [path, readFileSync(join(w.repo, path), "utf8")])),
  };
}

/** Puts a shell script on the world's PATH, and returns where it is. */
export function install(w, name, script) {
  const bin = join(w.root, "bin");
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`);
  chmodSync(join(bin, name), 0o755);
  if (!w.env.PATH.startsWith(bin)) w.env.PATH = `${bin}:${w.env.PATH}`;
  return join(bin, name);
}
