// Where a commit's files cannot be put in a checkout, no agent starts among those that happen to be there.

import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { serve, withChatAgents } from "../support/serve.ts";
import { world } from "../support/world.ts";
import { ANY_WORK } from "./support.ts";

const INSTALLING = {
  ".gitignore": "node_modules\n",
  "package-lock.json": "{}",
  "steadyhand.json": { setup: "mkdir node_modules" },
};
const UNREADABLE = "cannot give the content of b.up";

/** The filter works on the first file, and so is taken to be usable. */
function addPickyFilter(w) {
  w.write({ ".git/info/attributes": "*.up filter=picky\n" });
  w.git("config", "filter.picky.smudge", "grep -v bad");
  w.git("config", "filter.picky.clean", "cat");
  w.commit({ "a.up": "good\n" });
}

function commitUnreadableFile(w) {
  addPickyFilter(w);
  w.commit({ "b.up": "bad\n" });
}

test("a planner does not, although an earlier plan's install is there for it", async () => {
  const w = world({ files: INSTALLING, owner: (t) => t.write("G1"), planner: () => {} });
  expect((await w.run(ANY_WORK)).json.status).toBe("done");
  commitUnreadableFile(w);
  const { json } = await w.cli("run", "-m", "Greet", "--json");
  expect(json.error).toMatchObject({ code: "SETUP_FAILED", message: expect.stringContaining(UNREADABLE) });
  expect(w.turns("planner")).toEqual([]);
});

test("a chat's agent does not", async () => {
  const w = withChatAgents(world());
  commitUnreadableFile(w);
  const api = await serve(w);
  const path = `/sessions/${(await api.post("/sessions", { agent: "chat", repo: w.repo })).json.id}`;
  await api.post(`${path}/turns`, { text: "Look" });
  const { turns } = await api.when(path, ({ activeTurnId }) => activeTurnId === null);
  expect(JSON.stringify(turns)).toContain(UNREADABLE);
  expect(w.lines("prompts.jsonl")).toEqual([]);
});

test("an arbiter gets the goal's base, and is told so, where a filter refuses the owner's file", async () => {
  const w = world({
    files: { ...INSTALLING, "steadyhand.json": { setup: "mkdir node_modules; true" } },
    roles: { arbiter: "c" },
    owner: (t) => t.sh(`if [ "$STEADYHAND_PLAN" = work ]; then touch earlier; else echo bad > b.up; fi`),
    arbiter: (t) => {
      const [, diff] = /has only its base. `(.+?)` shows the change/.exec(t.prompt);
      t.sh(`(git rev-parse HEAD; ls earlier b.up; ${diff} --name-only) > "$CONTROL/seen" 2> /dev/null`);
      return t.rule("escalate");
    },
  });
  addPickyFilter(w);
  expect((await w.run(ANY_WORK)).json.status).toBe("done");
  expect((await w.run(ANY_WORK.replace("# Work", "# Next"))).json.status).toBe("needs_you");
  expect(w.lines("seen")).toEqual([w.git("rev-parse", "HEAD"), "b.up"]);
  expect(w.turns("arbiter")[0].prompt).toContain(UNREADABLE);
});

describe("work with a broken .gitmodules", () => {
  function withSubmodule(options) {
    const w = world(options);
    w.git("clone", w.repo, "../part");
    w.git("-c", "protocol.file.allow=always", "submodule", "add", `${w.root}/part`);
    w.git("commit", "-m", "Add a part");
    return w;
  }

  test("is there for the arbiter, and for the user to open", async () => {
    const w = withSubmodule({
      roles: { arbiter: "c" },
      owner: (t) => t.sh(`echo work > feature.txt; echo "[$$" > .gitmodules`),
      arbiter: (t) => {
        t.sh('cp feature.txt "$CONTROL/seen"');
        return t.rule("escalate");
      },
    });
    expect((await w.run(ANY_WORK)).json.status).toBe("needs_you");
    expect(w.lines("seen")).toEqual(["work"]);
    expect(w.turns("arbiter")[0].prompt).toContain(".gitmodules cannot be read");
    const { path } = (await w.cli("open", "G1", "--json")).json;
    expect(readFileSync(join(path, "feature.txt"), "utf8")).toBe("work\n");
  });

  const CONFLICT = "echo 'branch = plan' >> .gitmodules";
  const RESOLVE = "sed -i '/^[<=>]/d;/= plan/d' .gitmodules";
  const ownerWho = (first, later) =>
    `(t) => t.sh(t.goal === "G1" ? ${JSON.stringify(first)} : ${JSON.stringify(later)})`;

  /** As after a plain `git pull` of a teammate's commit, the submodule's folder is there and empty. */
  function pullNewSubmodule(w) {
    const other = world({ files: { file: "other\n" } });
    w.git("-c", "protocol.file.allow=always", "submodule", "add", other.repo, "other");
    w.git("commit", "-m", "Add another part");
    w.git("submodule", "deinit", "other");
    return other;
  }

  test("is there for the owner of a sync that conflicts in it", async () => {
    const w = withSubmodule({ owner: ownerWho(CONFLICT, RESOLVE) });
    expect((await w.run(ANY_WORK)).json.status).toBe("done");
    w.git("config", "-f", ".gitmodules", "submodule.part.branch", "user");
    w.git("commit", "-am", "Follow a branch");
    const { status, branch } = (await w.cli("sync", "--json")).json;
    expect(status).toBe("done");
    expect(w.git("show", `${branch}:.gitmodules`)).toBe(w.git("show", "main:.gitmodules"));
  });

  test("once mended, is checked with the submodule that could not be fetched before", async () => {
    const w = withSubmodule({ owner: ownerWho(CONFLICT, RESOLVE) });
    const brief = "## Goal: One\n\nCheck: `grep branch .gitmodules || grep other other/file`\n";
    expect((await w.run(brief)).json.status).toBe("done");
    pullNewSubmodule(w);
    expect((await w.cli("sync", "--json")).json).toMatchObject({ status: "done", notices: [] });
  });

  test("leaves a submodule empty that cannot be fetched at all, and both the plan and `open` say so", async () => {
    const w = withSubmodule({ owner: ownerWho(CONFLICT, RESOLVE) });
    expect((await w.run(ANY_WORK)).json.status).toBe("done");
    rmSync(pullNewSubmodule(w).repo, { recursive: true });
    const { json } = await w.cli("sync", "--json");
    expect(json.status).toBe("done");
    expect(json.notices.filter(({ kind }) => kind === "submodule")).toMatchObject([{ paths: ["other"] }]);
    expect((await w.cli("open", "--json")).json.warnings).toEqual([expect.stringContaining("submodule `other`")]);
  });

  test("is no obstacle to an arbiter that gets only a sync's base", async () => {
    const w = withSubmodule({
      roles: { arbiter: "c" },
      owner: ownerWho(CONFLICT, `${RESOLVE}; echo bad > b.up`),
      arbiter: (t) => t.rule("escalate"),
    });
    addPickyFilter(w);
    expect((await w.run(ANY_WORK)).json.status).toBe("done");
    w.git("config", "-f", ".gitmodules", "submodule.part.branch", "user");
    w.git("commit", "-am", "Follow a branch");
    expect((await w.cli("sync", "--json")).json.status).toBe("needs_you");
    expect(w.turns("arbiter")[0].prompt).toContain("has only its base");
  });
});
