// Each call of a hook on its own. `npm run bench` shows only the slowest, with no claim and with one.
// Usage: node bench/hook.mjs

import { hookTimes, NODE } from "./rows/hook.mjs";
import { describeMachine } from "./timing.mjs";

const ROUNDS = 60;

console.log(describeMachine());
for (const { state, times, most } of await hookTimes(ROUNDS)) {
  console.log(`With ${state} (target: ${most} times)`);
  for (const [name, ms] of Object.entries(times)) {
    console.log(`  ${name.padEnd(30)}${ms.toFixed(1).padStart(6)} ms  ${(ms / times[NODE]).toFixed(2)}`);
    if (ms > most * times[NODE]) process.exitCode = 1;
  }
}
