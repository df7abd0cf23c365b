// Preloaded into the CLI. Counts each call that changes the disk, and ends the process with SIGKILL at number KILL_AT:
// before the call or, for a write, half way through it.

import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { existsSync, writeFileSync } = fs;
const CHANGES = {
  writeFileSync: () => true,
  renameSync: () => true,
  mkdirSync: (path) => !existsSync(path),
  rmSync: existsSync,
  rmdirSync: (path) => existsSync(path) && fs.readdirSync(path).length === 0,
};

let [step, inside] = [0, false];
for (const [name, changes] of Object.entries(CHANGES)) {
  const original = fs[name];
  fs[name] = (path, ...rest) => {
    // The hundreds of files in the copy of steadyhand are one step, taken in the middle of them.
    const counts = !inside && changes(path) && !/\/app\/draft\/(?!dist\/cli\.js)/.test(path);
    if (counts && ++step === Number(process.env.KILL_AT)) {
      if (name === "writeFileSync") writeFileSync(path, rest[0].subarray(0, rest[0].length >> 1), rest[1]);
      process.kill(process.pid, "SIGKILL");
    }
    const outer = inside;
    inside = true;
    try {
      return original(path, ...rest);
    } finally {
      inside = outer;
    }
  };
}
syncBuiltinESMExports();
