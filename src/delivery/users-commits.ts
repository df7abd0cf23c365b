// Makes the commits of a merge in the user's repository, under the rules of a goal's commit: hooks, sign-off, signature.

import { join } from "node:path";
import { Failure } from "../core/errors.ts";
import { signedOff } from "../core/goal/commits.ts";
import { HOOK_NAMES } from "../core/plan/state.ts";
import { clip, code, listOf, paragraphs } from "../core/words.ts";
import { type CommitContent, type CommitInput, commitAsUser, writeCommit } from "../git/commit.ts";
import { fetchObjects } from "../git/fetch.ts";
import { giveObjectsToUser } from "../git/filters/lfs.ts";
import { findHooks } from "../git/repository/hooks.ts";
import { type Author, userGit } from "../git/repository/read.ts";
import type { UserSettings } from "../git/repository/user-settings.ts";
import { type Hooked, type Refusal, withHookRunner } from "../worker/commits/hook-runner.ts";
import type { Delivery } from "./prepare.ts";
import { mergeBlocked } from "./users-checkout.ts";

type Shape = Omit<CommitContent, "message">;

const OUTPUT_SHOWN = 3000;

export class UsersCommits {
  readonly #delivery: Delivery;
  readonly #settings: UserSettings;
  readonly #user: Author;

  private constructor(delivery: Delivery, settings: UserSettings, user: Author) {
    this.#delivery = delivery;
    this.#settings = settings;
    this.#user = user;
  }

  /** The plan's author stands in for a user whom git does not know. */
  static async open(delivery: Delivery, settings: UserSettings): Promise<UsersCommits> {
    const options = { config: ["user.useConfigOnly=true"], allow: [128] };
    const { stdout } = await userGit(delivery.root)(["var", "GIT_COMMITTER_IDENT"], options);
    const [, name, email] = /^(.+) <(.+)>/.exec(stdout) ?? [];
    return new UsersCommits(delivery, settings, name && email ? { name, email } : delivery.plan.author);
  }

  /** A commit that no branch will have. */
  draft(content: Shape & { message?: string }): Promise<string> {
    return writeCommit(userGit(this.#delivery.root), { message: "Draft", ...content, author: this.#user });
  }

  write(content: CommitContent, author: CommitInput["author"] = this.#user): Promise<string> {
    const commit = { ...content, message: this.#signedOff(content.message), author, committer: this.#user };
    return commitAsUser(this.#settings, join(this.#settings.gitDir, "objects"), commit);
  }

  /** With the first of `messages` that the hooks accept, and with what they change. */
  async throughHooks(shape: Shape, messages: string[]): Promise<string> {
    const { context, plan, warnings } = this.#delivery;
    const { mirror } = context;
    const [first = "", ...others] = messages.map((message) => this.#signedOff(message));
    const hooks = findHooks(this.#settings);
    const names = HOOK_NAMES.filter((name) => !plan.hooks?.waived.includes(name));
    if (!hooks || names.length === 0) return this.write({ ...shape, message: first });

    const draft = await this.draft({ ...shape, message: first });
    await mirror.adopt(draft, `${plan.id}/verified/${draft}`);
    context.progress("Running the repository's git hooks on the new commit.");
    const { tree, message, refusal } = await withHookRunner(context, plan, hooks, async (runner): Promise<Hooked> => {
      let hooked = await runner.run(draft, names);
      for (const other of others)
        if (hooked.refusal?.hook === "commit-msg") hooked = { ...hooked, ...(await runner.judge(other)) };
      return hooked;
    });
    if (refusal) throw refused(refusal);
    if (tree !== shape.tree) {
      const ref = `${plan.id}/formatted/${tree}`;
      const formatted = await mirror.commit({ tree, parent: draft, message, author: this.#user, ref });
      await giveObjectsToUser(mirror, formatted, draft);
      await fetchObjects(userGit(this.#delivery.root, context.holder), mirror.path, formatted);
      const paths = (await mirror.changes(draft, formatted)).map(({ path }) => path);
      warnings.push(`The pre-commit hook changed ${listOf(paths)}. That is part of the commit.`);
    }
    return this.write({ tree, parents: shape.parents, message });
  }

  #signedOff(message: string): string {
    return signedOff(this.#delivery.plan, this.#user, message);
  }
}

function refused({ hook, command, result }: Refusal): Failure {
  const words = clip(result.output, OUTPUT_SHOWN).trimEnd();
  if (!hook) {
    const what = `Nothing was merged. Setup does not work on the result: ${code(command)} failed.`;
    return new Failure("CHECKS_FAILED", paragraphs(what, words));
  }
  const fix = hook === "commit-msg" ? "Give a message with --message" : "Commit a fix to either branch";
  return mergeBlocked(paragraphs(`The ${hook} hook refuses the new commit:`, words, `${fix}, and merge again.`));
}
