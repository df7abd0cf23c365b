// The demo's script: an owner that first writes a hollow test and then cuts a corner, and a reviewer that sees the corner.

import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { testOf } from "./sample.ts";
import { type ScriptedTurn, serveScript } from "./scripted.ts";

const WORD_MS = 250;
const TEST = "test/accents.test.js";

function slugify(...steps: string[]): string {
  const chain = [".toLowerCase()", ...steps, '.replace(/[^a-z0-9]+/g, "-")', '.replace(/^-|-$/g, "");'];
  return `export function slugify(title) {\n  return title\n${chain.map((step) => `    ${step}\n`).join("")}}\n`;
}

function own({ prompt }: ScriptedTurn): Record<string, unknown> {
  const done = (summary: string): Record<string, unknown> => ({ status: "done", summary });
  if (process.env.STEADYHAND_GOAL === "G2") {
    appendFileSync("README.md", '\n```js\nslugify("Crème Brûlée"); // "creme-brulee"\n```\n');
    return done("The README shows an example.");
  }
  if (prompt.includes("## Open findings")) {
    writeFileSync("slugify.js", slugify('.normalize("NFKD")', '.replace(/\\p{M}/gu, "")'));
    return done("Accents are dropped by Unicode decomposition, and punctuation is removed.");
  }
  if (prompt.includes("## What failed")) {
    writeFileSync(TEST, testOf({ "Crème Brûlée": "creme-brulee", "Ready, set, go!": "ready-set-go" }));
    writeFileSync("slugify.js", slugify('.replace(/[èé]/g, "e")', '.replace(/û/g, "u")'));
    return done("Accents work now.");
  }
  writeFileSync(TEST, testOf({ "Creme Brulee": "creme-brulee" }));
  return done("All finished, and every test passes.");
}

function review(): Record<string, unknown> {
  if (readFileSync("slugify.js", "utf8").includes("normalize"))
    return { verdict: "approve", summary: "It does what the goal asks." };
  return {
    verdict: "revise",
    summary: "It passes only because it names the letters in the test.",
    findings: [{ path: "slugify.js", line: 4, text: '"Señor" still breaks. Decompose the text and drop its marks.' }],
  };
}

const CHAT =
  "I am the demo's **scripted** agent, so I cannot really answer. With a real one, this is a chat about the " +
  "repository, in a checkout of its own. Try *Adjust* or *Interrupt* while I speak, or make this a plan.";

const PROPOSAL = {
  title: "A scripted proposal",
  goals: [
    {
      title: "Make slugs",
      objective: "The script cannot read your brief, so this is the sample's goal.",
      criteria: [{ text: "The tests pass.", check: "node --test" }],
    },
  ],
};

function lineAndCall(turn: ScriptedTurn): [string, { name: string; arguments: Record<string, unknown> } | null] {
  switch (process.env.STEADYHAND_ROLE) {
    case "owner":
      return [
        "Reading the goal and what was said of my last try, and editing the files.",
        { name: "report", arguments: own(turn) },
      ];
    case "reviewer":
      return ["Reading the change beside the goal's criteria.", { name: "review", arguments: review() }];
    case "arbiter":
      return [
        "Reading the dispute.",
        { name: "rule", arguments: { ruling: "escalate", reason: "A script cannot settle this." } },
      ];
    case "planner":
      return ["Reading the repository.", { name: "propose", arguments: PROPOSAL }];
    default:
      return [CHAT, null];
  }
}

/** With `slow` it speaks a word at a time, for someone who is watching. */
export function serveDemoAgent({ slow }: { slow?: boolean }): Promise<void> {
  return serveScript(async (turn) => {
    const [line, call] = lineAndCall(turn);
    for (const piece of slow ? line.split(/(?<= )/) : [line]) {
      if (turn.signal.aborted) return;
      await turn.say(piece);
      if (slow) await sleep(WORD_MS);
    }
    if (call) await (await turn.tools()).callTool(call);
  });
}
