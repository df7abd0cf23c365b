// Takes times, sums them up, and names the machine that they were taken on.

import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, loadavg } from "node:os";

export function describeMachine(program = `Node ${process.version}`) {
  return `${availableParallelism()} cores (${cpus()[0]?.model}), load ${loadavg()[0].toFixed(1)}, ${program}`;
}

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

/** What a benchmark has written to get ready would otherwise reach the disk in the middle of the work that it times. */
export function flushDisks() {
  execFileSync("sync");
}

/** How long `work` takes, in milliseconds. */
export function timed(work) {
  const begun = performance.now();
  work();
  return performance.now() - begun;
}

/** Each command's median time. A round runs every command once, so that all see the same machine. */
export function medians(commands, rounds) {
  const times = Object.entries(commands).map(([name, command]) => ({ name, command, ms: [] }));
  // The first round only fills the caches.
  for (let round = 0; round <= rounds; round++) for (const { command, ms } of times) ms.push(timed(command));
  return Object.fromEntries(times.map(({ name, ms }) => [name, percentile(ms.slice(1), 0.5)]));
}

/** The cells of a row that compares two times. */
export function ratio(time, beside, unit = "ms") {
  return { measured: `${time.toFixed(1)} ${unit} and ${beside.toFixed(1)} ${unit}`, result: time / beside };
}
