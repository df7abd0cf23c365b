// Where a commit's files cannot be put in a checkout, no agent starts among those that happen to be there.

import { expect, test } from "vitest";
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
function commitUnreadableFile(w) {
  w.write({ ".git/info/attributes": "*.up filter=picky\n" });
  w.git("config", "filter.picky.smudge", "grep -v bad");
  w.commit({ "a.up": "good\n", "b.up": "bad\n" });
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

test("an arbiter gets the goal's base where the owner has broken .gitmodules, and not an earlier plan's files", async () => {
  const w = world({
    files: { ...INSTALLING, "steadyhand.json": { setup: "mkdir node_modules; true" } },
    roles: { arbiter: "c" },
    owner: (t) => t.sh(`if [ "$STEADYHAND_PLAN" = work ]; then touch earlier; else echo "[$$" > .gitmodules; fi`),
    arbiter: (t) => {
      t.sh('git rev-parse HEAD > "$CONTROL/seen"; test ! -f earlier || echo earlier >> "$CONTROL/seen"');
      return t.rule("escalate");
    },
  });
  w.git("clone", w.repo, "../part");
  w.git("-c", "protocol.file.allow=always", "submodule", "add", `${w.root}/part`);
  w.git("commit", "-m", "Add a part");
  expect((await w.run(ANY_WORK)).json.status).toBe("done");
  expect((await w.run(ANY_WORK.replace("# Work", "# Next"))).json.status).toBe("needs_you");
  expect(w.lines("seen")).toEqual([w.git("rev-parse", "HEAD")]);
  expect(w.turns("arbiter")[0].prompt).toContain(".gitmodules cannot be read");
});
