// doctor's checks of this machine: Node, git, the store, the config, stray processes and the disk.

import { chmodSync, existsSync, statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { requireRightTreeInConfig } from "../../app/plans/refuse-full-paths.ts";
import type { Context } from "../../app/process/context.ts";
import { configFolder, REPO_CONFIG } from "../../config/folders.ts";
import { loadHomeConfig, loadRepoConfig } from "../../config/load.ts";
import { count, shellWord } from "../../core/words.ts";
import { line } from "../../git/git.ts";
import { findRepository, requireVersion, userGit } from "../../git/repository/read.ts";
import { openStore, type Store } from "../../store/store.ts";
import { sizeOf } from "../../system/files.ts";
import { findStrays } from "../../system/processes.ts";
import { databaseUrl } from "../../system/shared-store.ts";
import { openSqlite } from "../../system/sqlite.ts";
import { endStraysOfTheDead } from "../../worker/holder.ts";
import { type Finding, failure, ok, warning } from "./finding.ts";

const GB = 2 ** 30;

export async function withStore<T>({ home }: Context, work: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(home, { create: false });
  return work(store).finally(store.close);
}

export async function checkNode(): Promise<Finding[]> {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major === 20 ? minor < 19 : major < 20)
    return [failure(`Node ${process.versions.node} is too old.`, "Install Node 20.19 or later.")];
  openSqlite(":memory:", {}).close();
  return [ok(`Node ${process.versions.node}, with its SQLite driver.`)];
}

export async function checkGit(): Promise<Finding[]> {
  const version = line(await userGit("/")(["version"]));
  requireVersion(version);
  return [ok(`${version}.`)];
}

export async function checkStore(context: Context): Promise<Finding[]> {
  const { home } = context;
  const path = join(home, "store.db");
  const exposed =
    existsSync(home) && statSync(home).mode & 0o077
      ? [warning(`Other users can look into ${home}.`, `chmod 700 ${shellWord(home)}`, () => chmodSync(home, 0o700))]
      : [];
  if (!databaseUrl() && !existsSync(path)) return [ok("There is none yet. The first plan makes it."), ...exposed];
  const { shared, plans } = await withStore(context, async (store) => ({
    shared: store.shared,
    plans: await Promise.all((await store.plans.ids()).map((id) => store.plans.read(id))),
  }));
  if (shared) return [ok(`${shared} answers, with ${count(plans.length, "plan")}.`), ...exposed];
  const file = openSqlite(path, { readonly: true });
  const verdict = String(file.pragma("quick_check(1)", { simple: true }));
  file.close();
  const damaged = failure(
    `${path} is damaged: ${verdict}`,
    `Restore it from a backup, or try \`sqlite3 ${path} .recover\`.`,
  );
  return [verdict === "ok" ? ok(`${path} is whole, with ${count(plans.length, "plan")}.`) : damaged, ...exposed];
}

export async function checkConfig(context: Context): Promise<Finding[]> {
  const { home, cwd } = context;
  const { agents } = loadHomeConfig(home);
  const repo = await findRepository(cwd).catch(() => null);
  const folder = repo ? configFolder(repo.path, cwd) : "";
  if (repo) {
    const settings = { ...loadRepoConfig(repo.path, Object.keys(agents), folder), folder };
    await requireRightTreeInConfig(context, { repo, settings });
  }
  const files = [join(home, "config.json"), ...(repo ? [join(repo.path, folder, REPO_CONFIG)] : [])].filter(existsSync);
  return [ok(files.length > 0 ? `Valid: ${files.join(", ")}.` : "There is none, so the defaults hold.")];
}

export async function checkStrays(context: Context): Promise<Finding[]> {
  const dead = await withStore(context, ({ holders }) => holders.dead());
  const strays = dead.flatMap((holder) => findStrays(holder));
  if (strays.length === 0) return [ok("No process has outlived its worker.")];
  const message = `These processes outlived a worker that died: ${strays.join(", ")}.`;
  return [warning(message, "`steadyhand doctor --fix` ends them.", () => withStore(context, endStraysOfTheDead))];
}

export async function checkDisk({ home }: Context): Promise<Finding[]> {
  if (!existsSync(home)) return [ok("Nothing is stored yet.")];
  const { bavail, bsize } = statfsSync(home);
  const [used, free] = [await sizeOf(home), bavail * bsize];
  const message = `${home} holds ${(used / GB).toFixed(2)} GB, and its disk has ${(free / GB).toFixed(1)} GB free.`;
  return [
    free < 2 * GB || used > 20 * GB ? warning(message, "`steadyhand clean --dry-run` shows what can go.") : ok(message),
  ];
}
