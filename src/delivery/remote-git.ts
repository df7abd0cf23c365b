// Lists, fetches and pushes with the user's own git settings. Where they have no credentials for a forge, its token serves.

import { text } from "node:stream/consumers";
import which from "which";
import { Failure, messageOf } from "../core/errors.ts";
import { clip } from "../core/words.ts";
import { fetchObjects } from "../git/fetch.ts";
import { objectsAdded } from "../git/filters/lfs.ts";
import { bindOptions, configVariables, type Git, redirectsGit } from "../git/git.ts";
import { withoutSecrets } from "../git/origin-url.ts";
import { userGit } from "../git/repository/read.ts";
import { type Environment, supervise } from "../system/processes.ts";
import { withhold } from "../system/secrets/detect.ts";
import type { Uses } from "../worker/context.ts";
import type { FoundForge } from "./forges/find-forge.ts";

type Runner = Uses<"env" | "holder" | "masker" | "signal">;

const LONGEST_LISTING_MS = 120_000;
const LONGEST_TRANSFER_MS = 3_600_000;
const NO_CREDENTIALS =
  /could not read (Username|Password)|Authentication failed|credentials for .* not found|error: 40[13]/i;

export class RemoteGit {
  readonly #root: string;
  readonly #holder: string | undefined;
  readonly #withToken: Environment | null;
  #login: Environment = {};

  constructor(root: string, holder: string | undefined, forge: FoundForge | null) {
    this.#root = root;
    this.#holder = holder;
    this.#withToken = forge && tokenSettings(forge);
  }

  /** Each branch with its tip. */
  async branches(remote: string): Promise<Map<string, string>> {
    const { stdout } = await this.#git(LONGEST_LISTING_MS)(["ls-remote", "--heads", "--", remote]);
    return new Map([...stdout.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, tip = "", name = ""]) => [name, tip]));
  }

  /** Of that branch or, with null, of the default one. Null if there is none. */
  async tipOf(remote: string, branch: string | null): Promise<string | null> {
    if (branch !== null) return (await this.branches(remote)).get(branch) ?? null;
    const { stdout } = await this.#git(LONGEST_LISTING_MS)(["ls-remote", "--", remote, "HEAD"]);
    return /^(\w+)\tHEAD$/m.exec(stdout)?.[1] ?? null;
  }

  /** Into the user's repository, where no ref is written. */
  fetch(remote: string, commit: string): Promise<void> {
    return fetchObjects(this.#git(LONGEST_TRANSFER_MS), remote, commit);
  }

  /** Never forced. The user's repository must have `commit`. Rejects with PULL_REQUEST_FAILED. */
  async push(
    context: Runner & Uses<"mirror">,
    {
      remote,
      branch,
      commit,
      base,
      runsHook,
    }: { remote: string; branch: string; commit: string; base: string; runsHook: boolean },
  ): Promise<void> {
    const run = async (command: string, args: string[], more: Environment = {}, input = ""): Promise<string> => {
      // Git's words are read by `#signedIn`, so they must be its English ones.
      const env = { ...context.env, ...more, LANGUAGE: "en" };
      const signal = AbortSignal.any([context.signal, AbortSignal.timeout(LONGEST_TRANSFER_MS)]);
      const { ok, stdout, said } = await runAsUser({ ...context, env, signal }, this.#root, command, args, input);
      if (ok) return stdout.trimEnd();
      const why = said.replace(/\w+:\/\/[^\s']+/g, withoutSecrets);
      throw new Failure(
        "PULL_REQUEST_FAILED",
        `${branch} could not be pushed to ${remote}. Mend this, and try again:\n${why}`,
      );
    };
    // Git LFS leaves this to a pre-push hook, which the user may not have.
    if ((await objectsAdded(context.mirror, [commit], [base])).size > 0)
      await this.#signedIn((login) => run("git", ["lfs", "push", "--", remote, commit], login));

    const ref = `refs/heads/${branch}`;
    // Git would hand the token to each hook that it runs. So this one is run apart, with what git would give it.
    const runHook = async (): Promise<void> => {
      const hook = await run("git", ["rev-parse", "--path-format=absolute", "--git-path", "hooks/pre-push"]);
      if (!(await which(hook, { nothrow: true }))) return;
      const url = await run("git", ["remote", "get-url", "--push", "--", remote]);
      const old = (await this.tipOf(remote, branch)) ?? "0".repeat(commit.length);
      await run(hook, [remote, url], { GIT_LFS_SKIP_PUSH: "1" }, `${commit} ${commit} ${ref} ${old}\n`);
    };
    await this.#signedIn(async (login) => {
      const hasToken = login === this.#withToken;
      if (runsHook && hasToken) await runHook();
      const push = runsHook && !hasToken ? ["push"] : ["-c", "core.hooksPath=/dev/null", "push", "--no-verify"];
      await run("git", [...push, "--no-follow-tags", "--", remote, `${commit}:${ref}`], login);
    });
  }

  #git(timeoutMs: number): Git {
    const git = userGit(this.#root, this.#holder);
    return (args, options) => this.#signedIn((env) => bindOptions(git, { env, timeoutMs })(args, options));
  }

  async #signedIn<T>(work: (env: Environment) => Promise<T>): Promise<T> {
    const tried = this.#login;
    try {
      return await work(tried);
    } catch (error) {
      if (!this.#withToken || tried === this.#withToken || !NO_CREDENTIALS.test(messageOf(error))) throw error;
      this.#login = this.#withToken;
      return work(this.#login);
    }
  }
}

/** As a header for the forge's host alone. Given as a password, git would hand it to the user's helpers to store. */
function tokenSettings({ host, apiUrl, token }: FoundForge): Environment {
  const encoded = Buffer.from(`x-access-token:${token}`).toString("base64");
  withhold({ encoded }, "encoded");
  const header = `Authorization: Basic ${encoded}`;
  const key = `http.${new URL(apiUrl).protocol}//${host}/.extraHeader`;
  return configVariables([[key, header]], Number(process.env.GIT_CONFIG_COUNT) || 0);
}

/** Runs a program as the user would, so that their credentials and their pre-push hook apply. */
export async function runAsUser(
  { env: given, holder, masker, signal }: Runner,
  cwd: string,
  command: string,
  args: string[],
  input = "",
): Promise<{ ok: boolean; stdout: string; said: string }> {
  signal.throwIfAborted();
  const own = Object.fromEntries(
    Object.entries(given).filter(([name]) => !redirectsGit(name) || name === "GIT_ASKPASS"),
  );
  const env = { ...own, GIT_TERMINAL_PROMPT: "0", GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1" };
  const { child, exited, end } = supervise({ command, args, cwd, env, holder });
  signal.addEventListener("abort", end);
  child.stdin.end(input);
  const [stdout, stderr, exit] = await Promise.all([text(child.stdout), text(child.stderr), exited.finally(end)]);
  signal.removeEventListener("abort", end);
  signal.throwIfAborted();
  const said = "error" in exit ? exit.error.message : `${stdout}${stderr}`;
  return { ok: "code" in exit && exit.code === 0, stdout, said: clip(masker.clean(said).trim(), 3000) };
}
