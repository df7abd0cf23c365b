// A repository's `origin`, through which commits travel between machines. Each goes there with its own credentials.
//
// We write two things there: refs below `refs/steadyhand/<plan>/`, and the plan's branch.

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../core/errors.ts";
import { type Environment, endStrays, newMark } from "../system/processes.ts";
import { fetchObjects } from "./fetch.ts";
import { configVariables, fields, type Git, type GitResult } from "./git.ts";
import { originUrl, withoutSecrets } from "./origin-url.ts";
import { type Move, type Published, resultWithoutMove } from "./publish.ts";
import { parseSetting } from "./repository/user-settings.ts";

const OURS = "refs/steadyhand";
const PUSH = ["push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
/** Version 2 gives out a commit by its id. A transfer that has stalled for a minute is given up. */
const CONFIG = ["protocol.version=2", "http.lowSpeedLimit=1", "http.lowSpeedTime=60"];
const PAUSES_MS = [300, 1500];
/** What a clone's own config may say about how to get there. */
const HOW_TO_CONNECT =
  "^(credential\\..*|http\\..*|core\\.sshcommand|remote\\.origin\\.(proxy|uploadpack|receivepack))$";
const REFS_PER_PUSH = 500;
/** Over SSH git waits for ever. A transfer may rightly be long, so the origin is asked now and then if it is still there. */
const ANSWER_MS = 20_000;
const LONGEST_TRANSFER_MS = 3_600_000;
const PROBE = ["ls-remote", "origin", "HEAD"];

export class Origin {
  readonly #url: string;
  readonly #mirror: Git;
  readonly #readConnection: () => Promise<Environment>;
  #connection: Promise<Environment> | undefined;

  /** `clone` is this machine's own clone, at `root`, whose way of getting there is used. */
  constructor(url: string, mirror: Git, clone: Git, root: string) {
    this.#url = url;
    this.#mirror = mirror;
    this.#readConnection = () => connectionOf(clone, root, url);
  }

  /** Asks nothing of the origin if the mirror has them whole. */
  async fetch(commits: readonly string[]): Promise<void> {
    await fetchObjects((args) => this.#run([...args, ...commits.slice(1)]), "origin", commits[0] ?? "");
  }

  /** `ref` is a name below `refs/steadyhand/`. */
  async push(commits: readonly { commit: string; ref: string }[]): Promise<void> {
    await this.#pushAll(commits.map(({ commit, ref }) => `+${commit}:${OURS}/${ref}`));
  }

  /** Call it before a push of commits that point to these LFS objects, which the mirror's store has. */
  async pushLfsObjects(ids: string[]): Promise<void> {
    for (let from = 0; from < ids.length; from += REFS_PER_PUSH) {
      const some = ids.slice(from, from + REFS_PER_PUSH);
      await this.#run(["lfs", "push", "--object-id", "origin", ...some]);
    }
  }

  /** Rejects unless this machine may write there. The mirror must have `commit`. */
  async requireWritable(commit: string): Promise<void> {
    await this.#run([...PUSH, "--dry-run", "origin", `+${commit}:${OURS}/trial`]);
  }

  async branches(names: string[] = []): Promise<Map<string, string>> {
    const { stdout } = await this.#run(["ls-remote", "--heads", "origin", ...names]);
    return new Map([...stdout.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, tip = "", name = ""]) => [name, tip]));
  }

  /** Our refs there, by plan. */
  async refs(): Promise<Map<string, string[]>> {
    const { stdout } = await this.#run(["ls-remote", "--refs", "origin", `${OURS}/*`]);
    const byPlan = new Map<string, string[]>();
    for (const [, ref = "", plan = ""] of stdout.matchAll(/\t(refs\/steadyhand\/([^/\n]+)\/.+)$/gm)) {
      byPlan.set(plan, [...(byPlan.get(plan) ?? []), ref]);
    }
    return byPlan;
  }

  remove(refs: readonly string[]): Promise<void> {
    return this.#pushAll(refs.map((ref) => `:${ref}`));
  }

  /** Moves the branch only from the commit that it is thought to be at: first where we left it, then where it is seen. */
  async publish(move: Move): Promise<Published> {
    const ref = `refs/heads/${move.branch}`;
    for (let attempt = 0; ; attempt++) {
      const assumed = attempt === 0 && move.at && move.at !== move.commit;
      const branches = assumed ? new Map([[move.branch, move.at ?? ""]]) : await this.branches();
      const settled = resultWithoutMove(branches, move);
      if (settled) return settled;
      await move.confirm?.();
      const lease = `--force-with-lease=${ref}:${branches.get(move.branch) ?? ""}`;
      const pushed = await this.#run([...PUSH, lease, "origin", `${move.commit}:${ref}`]);
      if (pushed.code === 0) return "moved";
      if (/currently checked out/.test(pushed.stdout)) return "checked_out";
      if (attempt === PAUSES_MS.length) throw this.#refusal(pushed);
      if (!assumed) await sleep(PAUSES_MS[attempt]);
    }
  }

  async #pushAll(refspecs: string[]): Promise<void> {
    for (let from = 0; from < refspecs.length; from += REFS_PER_PUSH) {
      const pushed = await this.#run([...PUSH, "origin", ...refspecs.slice(from, from + REFS_PER_PUSH)]);
      if (pushed.code !== 0) throw this.#refusal(pushed);
    }
  }

  #refusal({ stdout, stderr }: GitResult): Failure {
    const refused = stdout.split("\n").filter((row) => row.startsWith("!"));
    return new Failure(
      "GIT_FAILED",
      `${this.#url} refused a push. It must take ${OURS}/* and the plan's branch.\n${[...refused, stderr].join("\n")}`,
    );
  }

  /** Resolves if the origin answered, even with a refusal of some ref. Otherwise NO_ORIGIN. */
  async #run(args: string[]): Promise<GitResult> {
    const failure = (words: string): Failure =>
      new Failure("NO_ORIGIN", `git ${args[0]} failed with ${this.#url}: ${words.replace(/\s+/g, " ")}`);
    for (let attempt = 0; ; attempt++) {
      const result = await this.#unlessSilent(args);
      if (!result) throw failure("it does not answer.");
      if (result.code === 0 || /^!\t.*rejected/m.test(result.stdout)) return result;
      if (attempt === PAUSES_MS.length) throw failure(result.stderr);
      await sleep(PAUSES_MS[attempt]);
    }
  }

  /** Null if git was ended, because the origin had stopped answering. */
  async #unlessSilent(args: string[]): Promise<GitResult | null> {
    const mark = randomBytes(4).toString("hex");
    this.#connection ??= this.#readConnection();
    const env = { ...(await this.#connection), ...newMark(mark) };
    const ended = new AbortController();
    const running = this.#mirror(args, { asUser: true, allow: [1, 2, 128], config: CONFIG, env });
    const result = await Promise.race([running, this.#silence(args, ended.signal)]).finally(() => ended.abort());
    if (!result) await endStrays(mark);
    // Git repeats the address as the clone has it, which may be with a token, and its message goes into the store.
    return result && { ...result, stderr: result.stderr.replace(/\w+:\/\/[^\s']+/g, withoutSecrets) };
  }

  async #silence(args: string[], signal: AbortSignal): Promise<null> {
    const until = performance.now() + LONGEST_TRANSFER_MS;
    do await sleep(ANSWER_MS, undefined, { signal });
    while (args !== PROBE && performance.now() < until && (await this.#unlessSilent(PROBE)));
    return null;
  }
}

async function connectionOf(clone: Git, root: string, stored: string): Promise<Environment> {
  const [url, own] = await Promise.all([
    originUrl(clone, root),
    clone(["config", "--local", "--includes", "-z", "--get-regexp", HOW_TO_CONNECT], { allow: [1, 128] }),
  ]);
  const settings = [...fields(own), `remote.origin.url\n${url ?? stored}`].map(parseSetting);
  return configVariables(settings, Number(process.env.GIT_CONFIG_COUNT) || 0);
}
