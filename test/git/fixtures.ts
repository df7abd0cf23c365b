// Real repositories and a home in a temporary folder, for one test.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { Checkout } from "../../src/checkouts/held-checkout.ts";
import { acquireCheckout, type CheckoutRequest } from "../../src/checkouts/pool.ts";
import { openMirror } from "../../src/git/open-mirror.ts";
import { findRepository } from "../../src/git/repository/read.ts";
import { remove } from "../../src/system/files.ts";

export type Files = Record<string, string>;

export const author = { name: "Ada", email: "ada@example.com" };

/** A temporary folder, which is also the user's home and temp folder until the test ends. */
export function sandbox(): string {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "steadyhand-git-")));
  vi.stubEnv("HOME", root);
  vi.stubEnv("TMPDIR", root);
  vi.stubEnv("XDG_CONFIG_HOME", undefined);
  for (const name of Object.keys(process.env)) if (name.startsWith("GIT_")) vi.stubEnv(name, undefined);
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  write(root, {
    ".gitconfig": `[user]\nname = Ada\nemail = ada@example.com\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n`,
  });
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await remove(root);
  });
  return root;
}

export function sh(cwd: string, script: string): string {
  return execFileSync("sh", ["-ec", script], { cwd, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

export function write(root: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

export function commitFiles(repo: string, files: Files): string {
  write(repo, files);
  return sh(repo, "git add -Af && git commit -qm change --allow-empty && git rev-parse HEAD");
}

export function makeRepository(path: string, files: Files, initFlags = ""): string {
  mkdirSync(path, { recursive: true });
  sh(path, `git init -q ${initFlags}`);
  commitFiles(path, files);
  return path;
}

/** The text of every file whose path `skip` does not match. */
export function filesIn(root: string, skip = /(^|\/)\.git(\/|$)/): Files {
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" });
  return Object.fromEntries(
    paths
      .filter((path) => !skip.test(path) && statSync(join(root, path)).isFile())
      .map((path) => [path, readFileSync(join(root, path), "latin1")]),
  );
}

export function project(files: Files = { "a.txt": "a\n" }) {
  const root = sandbox();
  return adopted(root, makeRepository(join(root, "repo"), files));
}

/** A repository whose HEAD is in the mirror. */
export async function adopted(root: string, repo: string) {
  const home = join(root, "home");
  const holder = randomUUID().replaceAll("-", "");
  const mirror = openMirror(home, await findRepository(repo), holder);
  const base = sh(repo, "git rev-parse HEAD");
  await mirror.adopt(base, "plan/base");

  const acquire = async (request: Partial<CheckoutRequest> = {}): Promise<Checkout> => {
    const checkout = await acquireCheckout({
      ...{ home, mirror, holder, plan: "plan", purpose: "work", copy: [], env: {} },
      ...request,
    });
    onTestFinished(() => checkout.release());
    return checkout;
  };
  const placed = async (request: Partial<CheckoutRequest> = {}): Promise<Checkout> => {
    const checkout = await acquire(request);
    await checkout.fill({ head: base, version: "v1", author });
    return checkout;
  };
  const commit = async (parent: string, files: Files): Promise<string> => {
    const edits = Object.entries(files).map(([path, text]) => ({ path, text }));
    const tree = await mirror.editTree(parent, edits);
    return mirror.commit({ tree, parent, message: "Change", author, ref: `plan/${randomUUID()}` });
  };
  /** What a snapshot changes, as "kind path". */
  const changed = async (checkout: Checkout): Promise<string[]> =>
    (await mirror.changes(base, (await checkout.snapshot(base)).tree)).map(({ kind, path }) => `${kind} ${path}`);
  return { root, repo, home, mirror, base, acquire, placed, commit, changed };
}

/** Runs setup commands in a checkout, and remembers them. */
export function runner(checkout: Checkout) {
  const ran: string[] = [];
  const run = async (command: string): Promise<{ ok: boolean }> => {
    ran.push(command);
    return { ok: sh(checkout.path, `(${command}) >/dev/null && echo yes || true`) === "yes" };
  };
  return { ran, run };
}
