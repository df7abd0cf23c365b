// Runs the repository's hooks on a commit, in a checkout of ours and confined as a check is.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Checkout } from "../../checkouts/held-checkout.ts";
import { placeHooks, stageOn } from "../../checkouts/hooks.ts";
import { readStaged } from "../../checkouts/saving/owners-git.ts";
import { describeDenial } from "../../confine/denials.ts";
import type { HookName, Plan } from "../../core/plan/state.ts";
import { passed } from "../../core/proof/evidence.ts";
import type { TryResult } from "../../core/proof/runs.ts";
import { asText } from "../../git/bytes.ts";
import { type CommitContent, readCommit } from "../../git/commit.ts";
import { hooksIn, type UserHooks } from "../../git/repository/hooks.ts";
import { runCommand } from "../../proof/run.ts";
import { readIfThere, remove } from "../../system/files.ts";
import { inCheckout, prepareCheckout } from "../checkouts.ts";
import { type CheckContext, oneAtATime } from "../checks/check-tools.ts";
import { confinementFor } from "../confinement.ts";
import type { Uses } from "../context.ts";

export type HookContext = CheckContext & Uses<"secrets">;

/** With no `hook`, it is setup that failed. */
export interface Refusal {
  hook?: HookName;
  command: string;
  result: TryResult;
}

/** The commit's content as the hooks left it. */
export interface Hooked extends CommitContent {
  refusal: Refusal | null;
}

const MESSAGE_FILE = ".git/COMMIT_EDITMSG";
/** Some formatters fail when they have changed a file, and pass when the user commits again. */
const PRE_COMMIT_TRIES = 3;

/** Hooks often run tests, so they take turns with the checks. */
export function withHookRunner<T>(
  context: HookContext,
  plan: Plan,
  hooks: UserHooks,
  work: (runner: HookRunner) => Promise<T>,
): Promise<T> {
  return oneAtATime(context, plan, () =>
    inCheckout(context, plan, { purpose: "check" }, (checkout) => work(new HookRunner(context, plan, hooks, checkout))),
  );
}

export class HookRunner {
  readonly #context: HookContext;
  readonly #plan: Plan;
  readonly #hooks: UserHooks;
  readonly #checkout: Checkout;
  #folder: string | null = null;

  constructor(context: HookContext, plan: Plan, hooks: UserHooks, checkout: Checkout) {
    this.#context = context;
    this.#plan = plan;
    this.#hooks = hooks;
    this.#checkout = checkout;
  }

  /** The hooks that there are for the commit that was last staged. */
  get present(): HookName[] {
    return this.#folder ? hooksIn(this.#folder) : [];
  }

  /** Runs those of `names` that there are, in git's order, until one refuses. */
  async run(commit: string, names: readonly HookName[]): Promise<Hooked> {
    const { mirror } = this.#context;
    let { tree, parents, message } = await readCommit(mirror.git, commit);
    for (let tries = 1, staged = commit; ; tries++) {
      let refusal = await this.#stage(staged, parents);
      if (refusal) return { tree, parents, message, refusal };
      if (!names.includes("pre-commit") || !this.present.includes("pre-commit")) break;
      refusal = await this.#runHook("pre-commit");
      const before = tree;
      // What a hook that was stopped has written may be half done.
      if (!refusal || refusal.result.outcome === "exited") tree = await this.#treeAfterHook(staged, parents);
      if (!refusal) break;
      if (tree === before || tries === PRE_COMMIT_TRIES) return { tree, parents, message, refusal };
      const { id, author } = this.#plan;
      staged = await mirror.commit({ tree, parent: commit, message, author, ref: `${id}/formatted/${tree}` });
    }
    return {
      tree,
      parents,
      ...(names.includes("commit-msg") ? await this.judge(message) : { message, refusal: null }),
    };
  }

  /** Gives commit-msg a message or, with null, the name of a file that is not there. Call `run` first. */
  async judge(given: string | null): Promise<Pick<Hooked, "message" | "refusal">> {
    const message = given ?? "";
    if (!this.present.includes("commit-msg")) return { message, refusal: null };
    const file = join(this.#checkout.path, MESSAGE_FILE);
    await remove(file);
    if (given !== null) await writeFile(file, `${given}\n`);
    const refusal = await this.#runHook("commit-msg");
    const edited = (!refusal && (await readIfThere(file))?.trimEnd()) || message;
    return { message: edited === message ? message : this.#context.masker.clean(edited), refusal };
  }

  async #stage(commit: string, parents: string[]): Promise<Refusal | null> {
    this.#folder = null;
    const failed = await prepareCheckout(this.#context, this.#plan, this.#checkout, { head: commit });
    if (failed) return failed;
    this.#folder = await placeHooks(this.#checkout.path, this.#hooks);
    await stageOn(this.#checkout.path, parents);
    return null;
  }

  async #runHook(hook: HookName): Promise<Refusal | null> {
    const { holder, masker, signal } = this.#context;
    const { path, privateFolder } = this.#checkout;
    const { author, settings } = this.#plan;
    // As `git commit` sets them. A folder that a variable names stays in view under confinement.
    const env = {
      ...this.#checkout.env,
      GIT_INDEX_FILE: ".git/index",
      GIT_EDITOR: ":",
      GIT_AUTHOR_NAME: author.name,
      GIT_AUTHOR_EMAIL: author.email,
      STEADYHAND_HOOKS: this.#folder ?? "",
    };
    const confined = confinementFor(this.#context, { path, privateFolder, env }, "check");
    const args = hook === "commit-msg" ? ` -- ${MESSAGE_FILE}` : "";
    const result = await runCommand({
      command: `git -c core.hooksPath="$STEADYHAND_HOOKS" hook run ${hook}${args}`,
      cwd: path,
      env,
      confine: confined?.apply,
      holder,
      masker,
      signal,
      seconds: settings.limits.checkSeconds,
    });
    if (passed(result)) return null;
    const denial = confined?.denialIn(result.output);
    const output = denial ? `${result.output}\n[steadyhand: ${describeDenial(denial)}]\n` : result.output;
    return { hook, command: `git hook run ${hook}`, result: { ...result, output } };
  }

  /** With what the hook staged, and what it did to the commit's own files. Whatever else it wrote stays out. */
  async #treeAfterHook(commit: string, parents: string[]): Promise<string> {
    const { mirror, secrets } = this.#context;
    const { tree } = await this.#checkout.snapshot(commit, secrets, this.#plan.settings.limits.checkSeconds * 1000);
    if (tree === (await mirror.treeOf(commit))) return tree;
    const pathsSince = async (from: string, to: string): Promise<Set<string>> =>
      new Set((await mirror.changes(from, to)).map(({ path }) => path));
    const { staged } = await readStaged(mirror, this.#checkout.path, commit);
    const added = new Set(staged.map(({ path }) => asText(path)));
    // In a merge, a file that is as one side has it is not the commit's own.
    const sides = await Promise.all(parents.map((parent) => pathsSince(parent, commit)));
    const taken = [...(await pathsSince(commit, tree))].filter(
      (path) => added.has(path) || sides.every((side) => side.has(path)),
    );
    return mirror.editTree(
      commit,
      taken.map((path) => ({ path, from: tree })),
    );
  }
}
