// Writes and reads commits. One that is to reach the user's history is signed as their own git would sign it.

import { Failure, hasCode } from "../core/errors.ts";
import { fields, type Git, hasTimedOut, line } from "./git.ts";
import { type Author, userGit } from "./repository/read.ts";
import { booleanOf, settingOf, type UserSettings } from "./repository/user-settings.ts";

export interface CommitContent {
  tree: string;
  parents: string[];
  message: string;
}

export interface CommitInput extends CommitContent {
  /** With no `date`, now. */
  author: Author & { date?: string };
  /** The author, if absent. */
  committer?: Author;
}

export interface StoredCommit extends CommitInput {
  id: string;
}

/** Long enough to touch a hardware key. */
const SIGNING_MS = 20_000;
/** Git has no terminal here. These two would lead ssh-keygen and gpg to one, or to a window that asks each time. */
const NO_PROMPT = { SSH_ASKPASS_REQUIRE: "never", GPG_TTY: "" };

export async function writeCommit(git: Git, commit: CommitInput, flags: string[] = []): Promise<string> {
  const { tree, parents, message, author, committer = author } = commit;
  const env = {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    ...(author.date && { GIT_AUTHOR_DATE: author.date }),
    GIT_COMMITTER_NAME: committer.name,
    GIT_COMMITTER_EMAIL: committer.email,
  };
  const args = ["commit-tree", ...flags, tree, ...parents.flatMap((parent) => ["-p", parent])];
  const input = `${message.replaceAll("\0", "").trimEnd()}\n`;
  return line(await git(args, { env, input, config: ["i18n.commitEncoding=UTF-8"] }));
}

export function signsCommits(settings: UserSettings): boolean {
  return booleanOf(settingOf(settings, "commit.gpgsign")) === true;
}

/**
 * Writes a commit to the folder `objects`, signed if the user's settings say so. Git runs in their checkout, so that
 * every setting means what it does for them. Rejects with SIGNING_FAILED.
 */
export async function commitAsUser(settings: UserSettings, objects: string, commit: CommitInput): Promise<string> {
  // It has no holder's mark, since a gpg-agent that it starts is the user's and must stay.
  const user = userGit(settings.root);
  const git: Git = (args, options) =>
    user(args, {
      ...options,
      env: { ...options?.env, ...NO_PROMPT, GIT_OBJECT_DIRECTORY: objects },
      timeoutMs: SIGNING_MS,
    });
  if (!signsCommits(settings)) return writeCommit(git, commit);
  try {
    return await writeCommit(git, commit, ["-S"]);
  } catch (error) {
    if (!hasCode(error, "GIT_FAILED")) throw error;
    const why = hasTimedOut(error)
      ? `No signature came within ${SIGNING_MS / 1000} seconds. The key may be waiting for a passphrase or a touch.`
      : error.message.replace(`git commit-tree failed in ${settings.root}: `, "");
    const unlock =
      settingOf(settings, "gpg.format") === "ssh"
        ? "Add the key to your SSH agent with `ssh-add`"
        : "Unlock the key, as with `echo | gpg --clearsign`";
    throw new Failure(
      "SIGNING_FAILED",
      `\`commit.gpgSign\` is set in ${settings.root}, and git could not sign a commit without asking you:\n${why}\n` +
        `${unlock}, or run \`git config commit.gpgSign false\` there. Then try again.`,
    );
  }
}

const FIELDS = ["%H", "%T", "%P", "%an", "%ae", "%ad", "%B"];

/** `selection` is what `git log` takes. */
export async function readCommits(git: Git, selection: string[]): Promise<StoredCommit[]> {
  const format = ["-z", "--no-show-signature", "--encoding=UTF-8", "--date=raw", `--format=${FIELDS.join("%x00")}`];
  const all = fields(await git(["log", ...format, ...selection, "--"]));
  return Array.from({ length: all.length / FIELDS.length }, (_, index) => {
    const [id = "", tree = "", parents = "", name = "", email = "", date, message = ""] = all.slice(
      index * FIELDS.length,
      (index + 1) * FIELDS.length,
    );
    const author = { name, email, date: `@${date}` };
    return { id, tree, parents: parents.split(" ").filter(Boolean), author, message: message.trimEnd() };
  });
}

export async function readCommit(git: Git, id: string): Promise<StoredCommit> {
  const [commit] = await readCommits(git, ["-1", id]);
  if (!commit) throw new Failure("GIT_FAILED", `git log printed nothing for ${id}.`);
  return commit;
}
