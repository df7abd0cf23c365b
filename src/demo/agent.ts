// The demo's script: an owner that first claims too much and then cuts a corner, and a reviewer that sees the corner.

import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { type ScriptedTurn, serveScript } from "./scripted.ts";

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
    writeFileSync("slugify.js", slugify('.replace(/[èé]/g, "e")', '.replace(/û/g, "u")'));
    return done("Accents work now.");
  }
  writeFileSync("slugify.js", slugify());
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

export function serveDemoAgent(): Promise<void> {
  return serveScript(async (turn) => {
    const owner = process.env.STEADYHAND_ROLE === "owner";
    await turn.say(owner ? "Editing the files." : "Reading the change.");
    const call = owner ? { name: "report", arguments: own(turn) } : { name: "review", arguments: review() };
    await (await turn.tools()).callTool(call);
  });
}
