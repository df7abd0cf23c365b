// Every run that a proof makes is confined, and its tests still report their results.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as sum from "../support/sum-project.ts";
import { changeTools, confined, homeWorld } from "./support.ts";

/** Notes which code it ran on, and what it could reach. */
const LOOK = `cat sum.js limit.js test/* 2> /dev/null | tr -d '\\n' >> "$CONTROL/versions"; echo >> "$CONTROL/versions"
{ touch ~/data/new && echo wrote; cat "$STEADYHAND_HOME/token"; } >> "$CONTROL/reached" 2> /dev/null
node --test`;
const CHECK = "sh look.sh";

function sumWorld(mode, more = {}) {
  return homeWorld({
    has: { "data/old": "", "home/token": "read\n" },
    files: { ...sum.PROJECT, "look.sh": LOOK },
    config: { confine: { mode } },
    ...more,
  });
}

function branchWorld(mode) {
  const w = sumWorld(mode);
  w.git("checkout", "-qb", "fix");
  w.commit(sum.UNTESTED_PART);
  return Object.assign(w, { prove: () => w.cli("prove", "--json", "--check", CHECK) });
}

const distinct = (w, name) => [...new Set(w.lines(name))];

confined("a goal's check is confined on the base, on the work, without the change and under probes", async () => {
  const w = sumWorld(undefined, { roles: {}, owner: sum.writes(sum.UNTESTED_PART) });
  const { json, stderr } = await w.run(`Check: \`${CHECK}\`\n\n## Goal: Add\n\n- Check: \`${CHECK}\`\n`);
  expect(json.goals[0].criteria[0], stderr).toMatchObject({
    strength: "shown",
    evidence: { tests: { passed: 3, shown: ["adds a negative number"] } },
  });
  expect(distinct(w, "versions").length).toBeGreaterThan(3);
  expect(w.lines("reached")).toEqual([]);
});

confined("prove is confined, and hides the user's steadyhand home though it works in another", async () => {
  const w = branchWorld(undefined);
  const { json, stderr } = await w.prove();
  expect(json).toMatchObject({ verdict: "shown", confinement: "bubblewrap", checks: [{ tests: { passed: 3 } }] });
  expect(stderr).toContain("Confined by bubblewrap");
  expect(distinct(w, "versions").length).toBeGreaterThan(2);
  expect([w.lines("reached"), existsSync(join(w.root, "data/new"))]).toEqual([[], false]);
});

test("with confinement off, prove says so, and the same check reaches both", async () => {
  const w = branchWorld("off");
  const { json, stderr } = await w.prove();
  expect([json.confinement, distinct(w, "reached")]).toEqual(["none", ["wrote", "read"]]);
  expect(stderr).toContain("Not confined");
});

test.runIf(process.platform === "linux")("prove runs nothing where confinement is required and missing", async () => {
  const w = branchWorld("required");
  changeTools(w, { except: ["bwrap"] });
  expect([(await w.prove()).json.error.code, w.lines("versions")]).toEqual(["CANNOT_CONFINE", []]);
});

for (const folder of ["/tmp", "$HOME"]) {
  confined(`a check does not fail on what its own earlier run left in ${folder}, and has what setup did`, async () => {
    const w = sumWorld(undefined, {
      files: { ...sum.PROJECT, "steadyhand.json": { setup: `touch "${folder}/ready"` } },
    });
    w.git("checkout", "-qb", "fix");
    w.commit({ ...sum.HOLLOW_TEST, "unused.js": "exports.unused = true;\n" });
    const { json } = await w.cli("prove", "--json", "--check", `mkdir "${folder}/work" && test -f "${folder}/ready"`);
    expect(json).toMatchObject({ verdict: "unshown", checks: [{ before: "passed" }] });
  });
}
