import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { world } from "../support/world.ts";
import { BRANCH, messageOf, NO_REVIEWER, SIGN_OFF, TRAILERS, writeScript } from "./commit-support.ts";

const run = (w, program, ...args) => execFileSync(which.sync(program), args, { env: w.env, stdio: "pipe" });
const signatures = (w, range) => w.git("log", "--format=%G?", range).split("\n");

/** In `~/.ssh`, which confinement hides. */
function signWithSsh(w, passphrase = "") {
  const key = join(w.env.HOME, ".ssh/id_ed25519");
  mkdirSync(join(w.env.HOME, ".ssh"));
  run(w, "ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", key);
  writeFileSync(`${key}.allowed`, `test@example.invalid ${readFileSync(`${key}.pub`)}`);
  // As people do who keep one key for work: the settings hold only in this repository's folder.
  const settings = `[commit]\ngpgSign\n[user]\nsigningKey = ~/.ssh/id_ed25519\n[gpg]\nformat = ssh
[gpg "ssh"]\nprogram = ${which.sync("ssh-keygen")}\nallowedSignersFile = ${key}.allowed\n`;
  writeFileSync(join(w.env.HOME, "work.gitconfig"), settings);
  w.git("config", "--global", `includeIf.gitdir:${w.repo}/.path`, "~/work.gitconfig");
  return key;
}

/** Git finds the key by the committer's name. */
function signWithGpg(w, passphrase, agentSettings = "") {
  mkdirSync(join(w.env.HOME, ".gnupg"), { mode: 0o700 });
  writeFileSync(join(w.env.HOME, ".gnupg/gpg-agent.conf"), `s2k-count 65536\n${agentSettings}`);
  const quiet = ["--batch", "--pinentry-mode", "loopback", "--passphrase", passphrase];
  run(w, "gpg", ...quiet, "--quick-generate-key", "Test <test@example.invalid>", "ed25519", "sign", "never");
  run(w, "gpgconf", "--kill", "gpg-agent");
  w.git("config", "gpg.program", which.sync("gpg"));
  w.git("config", "commit.gpgSign", "true");
}

test("with an SSH key, the commit that is proven is signed and signed off, and so is every kind of merge", async () => {
  const w = world({
    files: { "steadyhand.json": { signOff: true } },
    owner: (t) => t.write("hello.txt"),
    reviewer: (t) => (t.n === 1 ? t.revise("Are you sure?") : t.approve()),
  });
  signWithSsh(w);
  const { code, json } = await w.run();
  expect(code).toBe(0);
  expect(signatures(w, `main..${BRANCH}`)).toEqual(["G"]);
  expect(messageOf(w)).toBe(`Write the greeting\n\n${TRAILERS}\n${SIGN_OFF}`);
  const tip = w.git("rev-parse", BRANCH);
  expect(json.goals[0].criteria[0].evidence.commit).toBe(tip);
  const saves = (await w.log()).filter(({ kind }) => kind === "goal.saved");
  expect(saves.map(({ data }) => data.commit)).toEqual([tip, tip]);

  w.commit({ mine: "" });
  const moved = w.git("rev-parse", "HEAD");
  for (const style of [[], ["--squash"], ["--rebase"]]) {
    w.git("reset", "--hard", moved);
    expect((await w.cli("merge", ...style)).code).toBe(0);
    expect(signatures(w, `${moved}..`)).toEqual(style.length > 0 ? ["G"] : ["G", "G"]);
    expect(messageOf(w, "HEAD").split(SIGN_OFF)).toHaveLength(2);
  }
});

test("with a GPG key, parallel goals land signed, and the user's gpg-agent stays", async () => {
  const w = world({ roles: NO_REVIEWER, owner: (t) => t.write(t.goal) });
  signWithGpg(w, "");
  const goal = (id) => `\n## Goal: Write ${id}\n\nAfter: none\n\n- It exists. Check: \`test -f ${id}\`\n`;
  expect((await w.run(`# Greet\n${goal("G1")}${goal("G2")}`)).code).toBe(0);
  expect(String(run(w, "gpg-connect-agent", "--no-autostart", "GETINFO pid", "/bye"))).toMatch(/^D \d+/);
  expect(signatures(w, `main..${BRANCH}`)).toEqual(["G", "G"]);
});

test("an SSH key that would prompt stops the plan before any turn, until it is unlocked", async () => {
  const w = world({ roles: NO_REVIEWER });
  const key = signWithSsh(w, "a passphrase");
  writeScript(w, join(w.root, "askpass"), 'touch "$CONTROL/asked"; sleep 600');
  Object.assign(w.env, { SSH_ASKPASS: join(w.root, "askpass"), SSH_ASKPASS_REQUIRE: "force" });
  const stopped = await w.run();
  expect(stopped.code).not.toBe(0);
  expect(stopped.stdout).toMatch(/SIGNING_FAILED.*ssh-add/s);
  expect([w.turns(), existsSync(join(w.control, "asked"))]).toEqual([[], false]);

  run(w, "ssh-keygen", "-p", "-P", "a passphrase", "-N", "", "-f", key);
  expect((await w.cli("resume")).code).toBe(0);
  expect(signatures(w, `main..${BRANCH}`)).toEqual(["G"]);
});

test("a GPG prompt that nobody answers is given up", async () => {
  const w = world({ roles: NO_REVIEWER });
  const pinentry = join(w.root, "pinentry");
  writeScript(
    w,
    pinentry,
    `echo OK; while read -r line; do
      case $line in GETPIN*) echo $$ > ${w.control}/asked; exec sleep 600;; "GETINFO pid"*) echo "D $$";; esac; echo OK
    done`,
  );
  signWithGpg(w, "a passphrase", `pinentry-program ${pinentry}\n`);
  expect((await w.run()).stdout).toMatch(/SIGNING_FAILED.*No signature came within 20 seconds/s);
  expect([w.turns(), w.lines("asked").length]).toEqual([[], 1]);
});

test("a key that locks during a turn pauses the plan, and the turn's work is not lost", async () => {
  const w = world({
    roles: NO_REVIEWER,
    owner: async (t) => {
      t.write("hello.txt");
      await t.gate("turn");
    },
  });
  const key = signWithSsh(w);
  const running = w.startRun();
  await w.reached("turn");
  run(w, "ssh-keygen", "-p", "-P", "", "-N", "a passphrase", "-f", key);
  w.open("turn");
  expect((await running.result).stdout).toContain("SIGNING_FAILED");
  run(w, "ssh-keygen", "-p", "-P", "a passphrase", "-N", "", "-f", key);
  expect([(await w.cli("resume")).code, w.turns().length]).toEqual([0, 1]);
  expect(signatures(w, `main..${BRANCH}`)).toEqual(["G"]);
});
