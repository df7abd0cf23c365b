// What harnesses start: a script at a path that never changes, and a copy of steadyhand that outlives npx's cache.

import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { SELF, VERSION } from "../system/self.ts";
import { look, realPath } from "./disk.ts";
import type { WantedFile } from "./manifest.ts";

export const PACKAGE = join(SELF.args[0] ?? "", "../..");

const APP_NAME = /^\d[\w.+-]*-[0-9a-f]{12}$/;
const OWN = ["package.json", "dist", "assets"];

/** All that the bundle loads at run time. Both drivers go along, so that it works on whichever Node is there later. */
const DRIVERS: Record<string, string[]> = {
  "better-sqlite3": [
    "package.json",
    "lib",
    `prebuilds/${process.platform}-${process.arch}.node`,
    `prebuilds/${process.platform}musl-${process.arch}.node`,
    "build/Release/better_sqlite3.node",
  ],
  "better-sqlite3-node20": ["package.json", "lib", "build/Release/better_sqlite3.node"],
  bindings: ["package.json", "bindings.js"],
  "file-uri-to-path": ["package.json", "index.js"],
};

export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function launcherPath(home: string): string {
  return join(home, "bin", "steadyhand");
}

export function launcherFile(home: string, app: string): WantedFile {
  const text = `#!/bin/sh
# Written by \`steadyhand install\`. Harnesses start steadyhand through this file.
STEADYHAND_HOME=${shellWord(home)}
export STEADYHAND_HOME
cli="$STEADYHAND_HOME"/app/${shellWord(app)}/dist/cli.js

# With nothing claimed a hook has nothing to do, and need not start Node to find that out.
if [ "$1" = hook ] && [ -z "$STEADYHAND_HOOK_PROBE" ]; then
  for claim in "$STEADYHAND_HOME"/claims/*; do break; done
  if [ ! -e "$claim" ]; then
    cat > /dev/null
    exit 0
  fi
fi

for node in ${shellWord(process.execPath)} "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node; do
  [ -x "$node" ] && [ -f "$cli" ] && exec "$node" "$cli" "$@"
done
echo "steadyhand: Node or $cli is missing. Run steadyhand install again." >&2
[ "$1" = hook ]
`;
  return { path: launcherPath(home), text, mode: 0o755 };
}

/** The same for the same program, wherever it lies. */
export function appName(): string {
  const digest = createHash("sha256");
  for (const [from, to] of parts()) {
    const below = statSync(from).isDirectory() ? readdirSync(from, { recursive: true, encoding: "utf8" }).sort() : [""];
    for (const path of below) {
      const file = statSync(join(from, path));
      if (file.isFile())
        digest
          .update(join(to, path))
          .update(to.startsWith("node_modules") ? String(file.size) : readFileSync(join(from, path)));
    }
  }
  return `${VERSION}-${digest.digest("hex").slice(0, 12)}`;
}

function parts(): [from: string, to: string][] {
  const drivers = Object.entries(DRIVERS).flatMap(([name, paths]) => {
    const folder = packageFolder(name);
    return folder ? paths.map((path): [string, string] => [join(folder, path), join("node_modules", name, path)]) : [];
  });
  return [...OWN.map((path): [string, string] => [join(PACKAGE, path), path]), ...drivers].filter(([from]) =>
    existsSync(from),
  );
}

/** With pnpm, a package's own dependencies are found only from inside it. */
function packageFolder(name: string): string | null {
  const parent = { bindings: "better-sqlite3-node20", "file-uri-to-path": "bindings" }[name];
  const from = parent ? packageFolder(parent) : PACKAGE;
  const folders = from ? (createRequire(join(realPath(from), "package.json")).resolve.paths(name) ?? []) : [];
  const found = folders.map((folder) => join(folder, name)).find((folder) => existsSync(join(folder, "package.json")));
  return found ? realPath(found) : null;
}

export function hasApp(home: string, app: string): boolean {
  return APP_NAME.test(app) && existsSync(join(home, "app", app, "dist", "cli.js"));
}

/** It appears whole or not at all. The caller holds the installer's lock. */
export function copyApp(home: string, app: string): void {
  if (hasApp(home, app)) return;
  const [draft, folder] = [join(home, "app", "draft"), join(home, "app", app)];
  for (const path of [draft, folder]) rmSync(path, { recursive: true, force: true });
  for (const [from, to] of parts()) {
    mkdirSync(dirname(join(draft, to)), { recursive: true });
    cpSync(from, join(draft, to), { recursive: true, dereference: true });
  }
  renameSync(draft, folder);
}

export function removeApp(home: string, app: string): void {
  const folder = join(home, "app", app);
  const isOurs = APP_NAME.test(app) && look(folder)?.isDirectory() && look(dirname(folder))?.isDirectory();
  if (!isOurs) return;
  const draft = join(home, "app", "draft");
  rmSync(draft, { recursive: true, force: true });
  renameSync(folder, draft); // so that a crash leaves no half of one under its name
  rmSync(draft, { recursive: true });
}
