// What the benchmarks give steadyhand to do: briefs, and the scripted agents that work on them.

import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { bundling } from "../scripts/build.mjs";

const program = (name) => fileURLToPath(new URL(`programs/${name}`, import.meta.url));

/** Node's arguments for a process that tells what it has used. */
export const PROBE = ["--require", program("probe.cjs")];

/** Writes one of the programs, with all that it imports, as one file in `root`. */
export function bundled(root, name) {
  const outfile = join(root, name);
  buildSync({ ...bundling, plugins: [], entryPoints: [program(name)], outfile, minify: true });
  return outfile;
}

/** A config in which one Node program takes every turn. */
export function soleAgent(args, { reviewed = false } = {}) {
  return {
    agents: { bench: { command: process.execPath, args } },
    roles: { planner: "bench", owner: "bench", reviewer: reviewed ? "bench" : null, arbiter: null },
  };
}

export const plainAgent = (seconds) => [program("plain-agent.mjs"), String(seconds)];
export const everyRoleAgent = (root) => [bundled(root, "every-role-agent.mjs")];
export const talkativeAgent = (root, megabytes) => [bundled(root, "talkative-agent.mjs"), String(megabytes)];

export const goalIds = (count) => Array.from({ length: count }, (_, index) => `G${index + 1}`);

/** Each goal is to write the file that has its id as a name. `check` is for the whole plan. */
export function briefOf(count, { title = "Bench", check = null, independent = false } = {}) {
  const after = independent ? "After: none\n\n" : "";
  const goals = goalIds(count).map((id) => `## Goal: Write ${id}\n\n${after}- It exists. Check: \`test -f ${id}\``);
  return [`# ${title}`, ...(check ? [`Check: \`${check}\``] : []), ...goals].join("\n\n");
}

/** For the talkative agent. */
export const talkBrief = (title) => `# ${title}\n\n## Goal: Talk\n\n- It is done. Check: \`test -f done\`\n`;

const FILES_A_FOLDER = 20;

/** A large repository's files, of about 1 kB each. */
export function sourceFiles(count) {
  const fileAt = (_, n) => {
    const folder = Math.floor(n / FILES_A_FOLDER);
    return [`src/area${folder % 25}/part${folder}/file${n}.js`, `export const value = ${n};\n`.repeat(40)];
  };
  return Object.fromEntries(Array.from({ length: count }, fileAt));
}
