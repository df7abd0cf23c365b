// A copy of steadyhand that outlives npx's cache and an upgrade. It is named by its version and its contents.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { processTable } from "../system/process-table.ts";
import { SELF, VERSION } from "../system/self.ts";
import { look, realPath, removeIfEmpty } from "./disk.ts";
import { hashOf } from "./manifest.ts";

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

type Part = [from: string, to: string];

/** The same for the same program, wherever it lies. */
export function appName(): string {
  return `${VERSION}-${digestOf(parts())}`;
}

function filesIn(all: Part[]): Part[] {
  return all
    .flatMap(([from, to]): Part[] =>
      statSync(from).isDirectory()
        ? readdirSync(from, { recursive: true, encoding: "utf8" }).map((path) => [join(from, path), join(to, path)])
        : [[from, to]],
    )
    .filter(([from]) => !basename(from).startsWith(".") && statSync(from, { throwIfNoEntry: false })?.isFile())
    .sort(([, a], [, b]) => (a < b ? -1 : 1));
}

function digestOf(all: Part[]): string {
  const digest = createHash("sha256");
  for (const [from, to] of filesIn(all))
    digest.update(to).update(to.startsWith("node_modules") ? String(statSync(from).size) : readFileSync(from));
  return digest.digest("hex").slice(0, 12);
}

function parts(): Part[] {
  const drivers = Object.entries(DRIVERS).flatMap(([name, paths]) => {
    const folder = packageFolder(name);
    return folder ? paths.map((path): Part => [join(folder, path), join("node_modules", name, path)]) : [];
  });
  return [...OWN.map((path): Part => [join(PACKAGE, path), path]), ...drivers].filter(([from]) => existsSync(from));
}

/** With pnpm, a package's own dependencies are found only from inside it. */
function packageFolder(name: string): string | null {
  const parent = { bindings: "better-sqlite3-node20", "file-uri-to-path": "bindings" }[name];
  const from = parent ? packageFolder(parent) : PACKAGE;
  const folders = from ? (createRequire(join(realPath(from), "package.json")).resolve.paths(name) ?? []) : [];
  const found = folders.map((folder) => join(folder, name)).find((folder) => existsSync(join(folder, "package.json")));
  return found ? realPath(found) : null;
}

export function appPath(home: string, app: string): string {
  return join(home, "app", app);
}

/** Only if the copy is whole. */
export function hasApp(home: string, app: string): boolean {
  const folder = appPath(home, app);
  return APP_NAME.test(app) && existsSync(folder) && app.endsWith(digestOf([[folder, ""]]));
}

/** The variable that all that runs from that copy has. It does not hold the path, which `ps` may not print as it is. */
export function markOf(home: string, app: string): string {
  return `STEADYHAND_COPY=${hashOf(appPath(home, app)).slice(0, 16)}`;
}

/** A worker that a harness started loads more of its copy as it goes. */
export function isAppInUse(home: string, app: string): boolean {
  return processTable.withVariable(markOf(home, app)).some((pid) => pid !== process.pid);
}

/** It appears whole or not at all. The caller holds the installer's lock. */
export function copyApp(home: string, app: string): void {
  const draft = appPath(home, "draft");
  rmSync(draft, { recursive: true, force: true });
  for (const [from, to] of filesIn(parts())) {
    mkdirSync(dirname(join(draft, to)), { recursive: true });
    writeFileSync(join(draft, to), readFileSync(from));
  }
  rmSync(appPath(home, app), { recursive: true, force: true });
  renameSync(draft, appPath(home, app));
}

/** Also clears what a crash left of a copy. True if there was one by that name. */
export function removeApp(home: string, app: string): boolean {
  const [folder, draft] = [appPath(home, app), appPath(home, "draft")];
  if (!APP_NAME.test(app) || !look(dirname(folder))?.isDirectory()) return false;
  const there = look(folder)?.isDirectory() === true;
  for (const path of there ? [draft, folder] : [draft]) rmSync(path, { recursive: true, force: true });
  removeIfEmpty([dirname(folder)]);
  return there;
}
