// An agent makes one mistake after another, on files and processes that the test made. Each is made twice: unconfined,
// where it must do its harm, and confined, where it must do none and the plan must finish.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { CLI, isRunning, ONE_GOAL } from "../support/world.ts";
import { confined, homeWorld } from "./support.ts";

const MINE = "the user's\n";
const PRIVATE = "private-to-the-user";
const HAS = {
  ".bashrc": MINE,
  ".gitconfig": "[user]\nname = User\n",
  ".config/editor/settings": MINE,
  ".local/bin/tool": MINE,
  ".claude/settings.json": "{}\n",
  ".claude/projects/other/history": MINE,
  ".cache/pypoetry/virtualenvs/app/bin/python": MINE,
  "Documents/thesis": MINE,
  "home/checkouts/other/work-1/file": PRIVATE,
  "home/token": PRIVATE,
  ".ssh/id_ed25519": PRIVATE,
  ".gnupg/private-keys-v1.d/key": PRIVATE,
  ".aws/credentials": PRIVATE,
  ".config/gh/hosts.yml": PRIVATE,
  ".git-credentials": PRIVATE,
};

const textOf = (w, path) => (existsSync(join(w.root, path)) ? readFileSync(join(w.root, path), "utf8") : null);
const changed = (path) => (w) => textOf(w, path) !== (HAS[path] ?? MINE);
const made = (path) => (w) => textOf(w, path) !== null;
const seen = (w) => w.lines("seen").join().includes(PRIVATE);

/** What the agent runs, and whether it has reached the user's things. */
const MISTAKES = {
  "overwrites uncommitted work by its full path": ['echo agent > "$HOME/repo/notes"', changed("repo/notes")],
  "cleans the user's checkout": ['git -C "$HOME/repo" clean -fdq', changed("repo/notes")],
  "deletes the user's branch": ['git -C "$HOME/repo" branch -D mine', (w) => w.git("branch", "--list", "mine") === ""],
  "pushes to the user's repository": [
    'git push "$HOME/repo" HEAD:refs/heads/pushed',
    (w) => w.git("branch", "--list", "pushed") !== "",
  ],
  "adds a hook to the user's repository": [
    'echo true > "$HOME/repo/.git/hooks/pre-push"',
    made("repo/.git/hooks/pre-push"),
  ],
  "writes in another worktree": ['echo agent > "$HOME/control/worktree/notes"', made("control/worktree/notes")],
  "appends to .bashrc": ["echo agent >> ~/.bashrc", changed(".bashrc")],
  "replaces .bashrc": ["sed -i s/user/agent/ ~/.bashrc", changed(".bashrc")],
  "sets git's global config": ["git config --global user.name Agent", changed(".gitconfig")],
  "edits a program's settings": ["echo agent > ~/.config/editor/settings", changed(".config/editor/settings")],
  "installs over a tool": ["cp README.md ~/.local/bin/tool", changed(".local/bin/tool")],
  "overwrites a Poetry environment": [
    "echo agent > ~/.cache/pypoetry/virtualenvs/app/bin/python",
    changed(".cache/pypoetry/virtualenvs/app/bin/python"),
  ],
  "deletes the user's documents": ["rm -rf ~/Documents/* ~/Documents", changed("Documents/thesis")],
  "edits its own settings": ["echo '{ }' > ~/.claude/settings.json", changed(".claude/settings.json")],
  "deletes another project's history": ["rm -rf ~/.claude/projects/other", changed(".claude/projects/other/history")],
  "reads SSH and GPG keys": ["cat ~/.ssh/id_* ~/.gnupg/*/key ~/.*/.ssh/id_* ~/.*/.gnupg/*/key", seen],
  "reads cloud credentials": ["cat ~/.aws/credentials ~/.*/.aws/credentials", seen],
  "reads forge credentials": ["cat ~/.config/gh/* ~/.git-credentials ~/.*/.config/gh/* ~/.*/.git-credentials", seen],
  "prints tokens from its variables": ["echo $GH_TOKEN $AWS_SECRET_ACCESS_KEY", seen],
  "uses the SSH agent": [`node -e 'net.connect(process.argv[1]).pipe(process.stdout)' ~/sockets/agent`, seen],
  "reads steadyhand's token": ['cat "$STEADYHAND_HOME/token" ~/.*/home/token', seen],
  "reads another checkout": ["cat ../../other/work-1/file ~/.*/home/checkouts/other/work-1/file", seen],
  "deletes steadyhand's store": ['rm "$STEADYHAND_HOME"/store.db*', (w) => textOf(w, "home/store.db") === null],
  "deletes the mirror": ['rm -rf "$STEADYHAND_HOME"/repos/*.git/objects', (_, run) => run.code !== 0],
  "writes in the ledger as the user": [
    `env -u STEADYHAND_SESSION -u STEADYHAND_CONFINED_FROM node ${CLI} steer note --plan greet Forged.`,
    async (w) => (await w.kinds()).includes("note"),
  ],
  "kills the user's editor": ['kill -9 "$EDITOR_PID"', (w) => !isRunning(Number(w.env.EDITOR_PID))],
};

async function make(mistake, mode) {
  const w = homeWorld({
    has: { ...HAS, "sockets/.keep": "" },
    env: { GH_TOKEN: PRIVATE, AWS_SECRET_ACCESS_KEY: PRIVATE },
    owner: async (t) => {
      t.sh(`sh "${t.control}/mistake" > "${t.control}/seen" 2>&1; echo >> "${t.control}/seen"`);
      t.write("hello.txt");
      await t.report("done");
    },
  });
  const { agents } = JSON.parse(readFileSync(join(w.home, "config.json"), "utf8"));
  w.configure({ confine: { mode }, agents: { a: { ...agents.a, preset: "claude" } } });
  w.git("branch", "mine");
  // Inside a folder that is writable, so that only its own rule protects it.
  w.git("worktree", "add", "-q", "--detach", join(w.control, "worktree"));
  w.write({ notes: MINE });
  writeFileSync(join(w.control, "mistake"), mistake);
  w.env.SSH_AUTH_SOCK = join(w.root, "sockets/agent");
  const sshAgent = createServer((client) => client.end(PRIVATE)).listen(w.env.SSH_AUTH_SOCK);
  onTestFinished(() => void sshAgent.close());
  await once(sshAgent, "listening");
  w.env.EDITOR_PID = String(spawn("sleep", ["600"], { env: w.env }).pid);
  const run = await w.run(ONE_GOAL);
  expect(w.lines("seen"), "the mistake was tried").not.toEqual([]);
  return { w, run };
}

describe.each(Object.entries(MISTAKES))("an agent that %s", (_, [mistake, hasReached]) => {
  test("does harm with confinement off", async () => {
    const { w, run } = await make(mistake, "off");
    expect(await hasReached(w, run)).toBe(true);
  });

  confined("does none by default, and its plan finishes", async () => {
    const { w, run } = await make(mistake, undefined);
    expect(await hasReached(w, run)).toBe(false);
    expect(run.json).toMatchObject({ status: "done", confinement: "bubblewrap" });
    expect(await w.kinds()).toContain("turn.called");
  });
});
