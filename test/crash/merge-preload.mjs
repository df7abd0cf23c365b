// Loaded into `merge` with `node --import`. Counts the steps that change the user's checkout or move their branch, and
// at step CRASH_STEP kills the process or, with CRASH_ERROR, makes that step fail.

import childProcess from "node:child_process";
import { writeFileSync } from "node:fs";
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";

const { CONTROL, CRASH_STEP, CRASH_ERROR } = process.env;
let steps = 0;

function step(name) {
  if (++steps !== Number(CRASH_STEP)) return;
  writeFileSync(`${CONTROL}/step`, `${name}\n`);
  if (CRASH_ERROR) throw Object.assign(new Error(`${CRASH_ERROR}: ${name}`), { code: CRASH_ERROR });
  process.kill(process.pid, "SIGKILL");
}

const isUsers = (path) => String(path).startsWith(process.cwd()) && !String(path).includes("steadyhand-merge");

for (const name of ["rename", "mkdir", "link", "unlink"]) {
  const real = fs[name];
  fs[name] = async (...args) => {
    const path = args.find(isUsers);
    if (path) step(`${name} ${path}`);
    return real(...args);
  };
}

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const moves = args.includes("update-ref");
  if (moves) step("move the branch");
  const child = spawn(program, args, options);
  if (moves && !CRASH_ERROR) child.on("exit", () => step("the branch has moved"));
  return child;
};

syncBuiltinESMExports();
