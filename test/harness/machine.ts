// A user's home in a temporary folder, and copies of the package that stand for other versions of it.

import { spawn } from "node:child_process";
import {
  cpSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject, onTestFinished } from "vitest";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const ALL = ["claude", "codex", "opencode", "gemini", "hermes"];

/** A value is a file's content, `{ link }`, `{ text, mode }`, or null to remove it. */
export function writeAll(folder, contents) {
  for (const [name, content] of Object.entries(contents)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content === null) rmSync(path, { recursive: true });
    else if (content.link && typeof content === "object") symlinkSync(content.link, path);
    else writeFileSync(path, content.text ?? content, { mode: content.mode });
  }
}

/** Every byte, mode, link and folder below `folder`. */
export function treeOf(folder, below = "") {
  const entries = readdirSync(join(folder, below)).flatMap((name) => {
    const path = join(folder, below, name);
    const stats = lstatSync(path);
    const [key, mode] = [join(below, name), (stats.mode & 0o7777).toString(8)];
    if (stats.isSymbolicLink()) return [[key, `-> ${readlinkSync(path)}`]];
    if (stats.isFile()) return [[key, `${mode} ${readFileSync(path, "latin1")}`]];
    return [[`${key}/`, mode], ...Object.entries(treeOf(folder, key))];
  });
  return Object.fromEntries(entries);
}

/** `assets` are changed as by `writeAll`. */
export function copyPackage(folder, assets = {}) {
  for (const part of ["package.json", "dist", "assets"])
    cpSync(join(PROJECT, part), join(folder, part), { recursive: true });
  symlinkSync(realpathSync(join(PROJECT, "node_modules")), join(folder, "node_modules"));
  writeAll(join(folder, "assets"), assets);
  return join(folder, "dist", "cli.js");
}

export function machine(files = {}, { finished = onTestFinished } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "steadyhand-machine-")));
  const [user, home] = [join(root, "user"), join(root, "our home's")];
  const env = { PATH: inject("fixtures").bin, HOME: user, STEADYHAND_HOME: home };
  finished(() => rmSync(root, { recursive: true, force: true }));
  mkdirSync(user);
  writeAll(user, files);
  const manifest = join(home, "install", "manifest.json");
  const m = {
    root,
    user,
    home,
    env,
    launcher: join(home, "bin", "steadyhand"),
    path: (name) => join(user, name),
    read: (name) => readFileSync(join(user, name), "utf8"),
    json: (name) => JSON.parse(m.read(name)),
    write: (contents) => writeAll(user, contents),
    edit: (name, change) => m.write({ [name]: change(m.read(name)) }),
    tree: () => treeOf(user),
    manifest: () => JSON.parse(readFileSync(manifest, "utf8")),
    forge(change) {
      const forged = m.manifest();
      change(forged);
      writeFileSync(manifest, JSON.stringify(forged));
    },
    exec(command, args, { env: more = {}, input = "" } = {}) {
      const child = spawn(command, args, { cwd: root, env: { ...env, ...more } });
      const seen = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) {
        child[name].setEncoding("utf8").on("data", (text) => {
          seen[name] += text;
        });
      }
      child.stdin.on("error", () => {}).end(input);
      return new Promise((resolve, reject) => {
        child.on("error", reject).on("close", (code, signal) => resolve({ code, signal, ...seen }));
      });
    },
    cli: (...args) => m.exec(process.execPath, [join(PROJECT, "dist", "cli.js"), ...args]),
  };
  return m;
}
