// Whatever a file holds, reading it as a brief gives a plan, or else BAD_BRIEF with the file's name.
// SEED=n tries other inputs, and RUNS=n more of them.

import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeBrief } from "../../src/brief/decode.ts";
import { parseBrief } from "../../src/brief/parse.ts";
import { createPlan } from "../../src/core/plan/create.ts";
import { viewPlan } from "../../src/core/views/status.ts";
import { newPlan } from "../core/plans.ts";

const options = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 600) };

const SAMPLE =
  "# Title\n\nCheck: `npm test`\n\n## Goal: One\n\n- It loads. Check: `true`\n\n## Task 2: Two\n\nAfter: G1\n\n- [ ] Judged.\n";
const PIECES = [
  ...[
    "\n",
    "\n\n",
    "\r",
    "\t",
    "  ",
    "# ",
    "## Goal: ",
    "Task 3:",
    "After: ",
    "none",
    "G1",
    "G2, G9",
    "Check: ",
    "`",
    "```",
  ],
  ...[
    "- ",
    "1. ",
    "> ",
    "---",
    "<!--",
    "-->",
    "<b>",
    "[",
    "](",
    "*",
    "\\",
    "\0",
    "\ufeff",
    "\u001b[1m",
    "\u00a0",
    "é",
    "😀",
  ],
];

const anyBytes = fc.oneof(
  fc.uint8Array({ maxLength: 200 }),
  fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: "max" }).map((parts) => Buffer.from(parts.join(""))),
  fc
    .tuple(
      fc.array(fc.tuple(fc.nat(SAMPLE.length), fc.nat(5), fc.constantFrom(...PIECES)), { maxLength: 5 }),
      fc.constantFrom("utf8", "utf8", "latin1", "utf16le"),
    )
    .map(([edits, encoding]) => {
      const text = edits.reduce((so, [at, cut, piece]) => so.slice(0, at) + piece + so.slice(at + cut), SAMPLE);
      return Buffer.from(encoding === "utf16le" ? `\ufeff${text}` : text, encoding);
    }),
);

function outcomeOf(bytes) {
  let outline: ReturnType<typeof parseBrief>;
  try {
    outline = parseBrief(decodeBrief(bytes, "brief.md"), "brief.md");
  } catch (error) {
    expect(error).toMatchObject({ code: "BAD_BRIEF", message: expect.stringMatching(/^brief\.md(:\d+)?: \S/) });
    return "refused";
  }
  const { goals } = viewPlan({ plan: createPlan({ ...newPlan(), outline }, 0).plan, revision: 1, driven: false });
  for (const { id, after } of goals) {
    for (const earlier of after) expect(goals.map((goal) => goal.id === earlier && earlier !== id)).toContain(true);
  }
  return goals.length > 0 ? "goals" : "prose";
}

test("any bytes give a plan or a clear error", () => {
  const seen = new Set();
  fc.assert(
    fc.property(anyBytes, (bytes) => void seen.add(outcomeOf(bytes))),
    options,
  );
  expect([...seen].sort()).toEqual(["goals", "prose", "refused"]);
});
