// Works out what bringing a commit into the user's branch gives. It adds objects to their repository, where their own
// merge drivers and whole history are, and touches no ref, index or file.

import { Failure } from "../core/errors.ts";
import { code, shellWord, syncCommand } from "../core/words.ts";
import { earlierCopies } from "../git/copies.ts";
import { line } from "../git/git.ts";
import { userGit } from "../git/repository/read.ts";
import { booleanOf, readUserSettings, settingOf, type UserSettings } from "../git/repository/user-settings.ts";
import { mergeTrees } from "../git/trees.ts";
import { mergeMessages, squashMessages } from "./messages.ts";
import type { Delivery } from "./prepare.ts";
import { rebase } from "./rebase.ts";
import { listPaths, mergeBlocked, type Position } from "./users-checkout.ts";
import { UsersCommits } from "./users-commits.ts";

export interface MergeCommit {
  outcome: "already_merged" | "fast_forwarded" | "merged" | "squashed" | "rebased";
  commit: string;
}

export interface MergeStyle {
  squash?: boolean;
  rebase?: boolean;
  /** For a merge commit or a squash. */
  message?: string;
}

/** Rejects with MERGE_CONFLICT, MERGE_BLOCKED or SIGNING_FAILED. */
export async function makeMergeCommit(delivery: Delivery, position: Position, style: MergeStyle): Promise<MergeCommit> {
  const { root, commit: offered, name } = delivery;
  const { branch, head } = position;
  const git = userGit(root);
  const base = line(await git(["merge-base", head, offered], { allow: [1] }));
  if (base === offered) return { outcome: "already_merged", commit: head };
  if (base === "") {
    throw mergeBlocked(
      `${branch} has no history in common with ${name}. \`git switch\` to a branch that has or, in a shallow ` +
        "clone, run `git fetch --unshallow`.",
    );
  }
  const settings = await readUserSettings(git, root);
  const forward = style.squash || style.rebase ? null : fastForwardRule(settings);
  const isLinear = async (): Promise<boolean> =>
    line(await git(["rev-list", "-1", "--merges", offered, "--not", head, "--"])) === "";
  if (base === head && (style.rebase ? await isLinear() : !style.squash && forward !== "never"))
    return { outcome: "fast_forwarded", commit: offered };

  const commits = await UsersCommits.open(delivery, settings);
  // With what was squashed or rebased earlier as its parents, git does not merge that work a second time.
  const headTree = line(await git(["rev-parse", `${head}^{tree}`]));
  const headWith = async (copied: string[]): Promise<string> =>
    copied.length > 0 ? commits.draft({ tree: headTree, parents: [head, ...copied] }) : head;
  const copied = await earlierCopies(git, head, offered);
  if (copied.includes(offered)) return { outcome: "already_merged", commit: head };
  const sync = syncCommand(delivery.plan.id, branch);
  const { tree, conflicts } = await mergeTrees(git, root, offered, await headWith(copied));
  if (conflicts.length > 0) {
    throw new Failure(
      "MERGE_CONFLICT",
      `Nothing was merged. ${name} conflicts with ${branch} in:\n${listPaths(conflicts)}\n` +
        `${sync} has an agent resolve that, and checks the result. ` +
        `To do it by hand, run ${code(`git merge ${shellWord(name)}`)}.`,
    );
  }
  // The work was squashed or picked onto the branch by hand.
  if (tree === headTree) return { outcome: "already_merged", commit: head };

  // Copies that a sync has brought into the plan are no matter to the merge, but are not made or described again.
  const onto = await headWith(await earlierCopies(git, head, offered, delivery.plan.base));
  if (style.rebase) return { outcome: "rebased", commit: await rebase(delivery, commits, { head, onto, tree }) };
  if (style.squash) {
    const messages = await squashMessages(delivery, onto, style.message);
    return { outcome: "squashed", commit: await commits.throughHooks({ tree, parents: [head] }, messages) };
  }
  if (forward === "only") {
    throw mergeBlocked(
      `Your git settings allow only a fast-forward (\`merge.ff\`), and ${branch} has commits that ${name} lacks. ` +
        `Run ${sync} first, or merge with --rebase or --squash.`,
    );
  }
  const messages = mergeMessages(delivery, branch, style.message);
  return { outcome: "merged", commit: await commits.throughHooks({ tree, parents: [head, offered] }, messages) };
}

function fastForwardRule(settings: UserSettings): "allowed" | "never" | "only" {
  const setting = settingOf(settings, "merge.ff");
  return setting === "only" ? "only" : booleanOf(setting) === false ? "never" : "allowed";
}
