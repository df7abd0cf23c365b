import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL, world } from "../support/world.ts";
import { BRANCH, messageOf, TRAILERS } from "../teammate/commit-support.ts";

const PINNED = join(import.meta.dirname, "programs/node_modules");
const LINK = `ln -s ${PINNED} node_modules`;

test.each([
  ["that setup installs", `${LINK} && npm run prepare`],
  ["that only the user has installed", LINK],
])("husky %s runs lint-staged and commitlint", async (_, setup) => {
  const w = world({
    roles: { reviewer: null },
    files: {
      ".gitignore": "node_modules\n",
      "steadyhand.json": { setup },
      "package.json": {
        scripts: { prepare: "husky" },
        "lint-staged": { "*.js": "prettier --write" },
        commitlint: { extends: ["@commitlint/config-conventional"] },
      },
      ".husky/pre-commit": "npx --no -- lint-staged\n",
      ".husky/commit-msg": 'npx --no -- commitlint --edit "$1"\n',
    },
    owner: async (t) => {
      if (t.n < 3) t.write("hello.js", t.n === 1 ? "exports.hello = (\n" : "exports.hello   =  'hi'\n");
      await t.call("report", { status: "done", summary: "Done.", commitMessage: t.n < 3 ? "Greet" : "feat: greet" });
    },
  });
  symlinkSync(PINNED, join(w.repo, "node_modules"));
  execFileSync(join(PINNED, ".bin/husky"), { cwd: w.repo, env: w.env });

  const { code, json } = await w.run(ONE_GOAL.replace("hello.txt", "hello.js"));
  expect([code, json.notices]).toEqual([0, []]);
  const prompts = w.turns("owner").map(({ prompt }) => prompt);
  expect(prompts).toHaveLength(3);
  expect(prompts[1]).toContain("SyntaxError");
  expect(prompts[2]).toContain("type may not be empty");
  expect(messageOf(w)).toBe(`feat: greet\n\n${TRAILERS}`);
  expect(w.git("diff", "--name-only", "main", BRANCH)).toBe("hello.js");
  expect(w.git("show", `${BRANCH}:hello.js`)).toBe('exports.hello = "hi";');

  w.git("commit", "--allow-empty", "--no-verify", "-qm", "chore: move on");
  expect((await w.cli("merge", "--json")).json).toMatchObject({ outcome: "merged", warnings: [] });
});
