// Names the points that a process passes, records them, and sends a signal at one that the test has asked for.

import { appendFileSync, readFileSync } from "node:fs";

const { CRASH_TARGETS, CRASH_TRACE, CRASH_SIGNAL = "SIGKILL" } = process.env;
const targets = new Set(JSON.parse(readFileSync(CRASH_TARGETS, "utf8")));
const seen = new Map();

/** Tells apart the repeats of one event in this process. */
export function numbered(event) {
  seen.set(event, (seen.get(event) ?? 0) + 1);
  return `${event} #${seen.get(event)}`;
}

export function pass(side, event) {
  const point = `${side} ${event}`;
  const kills = targets.has(point);
  appendFileSync(CRASH_TRACE, `${JSON.stringify({ point, kills })}\n`);
  if (kills) process.kill(process.pid, CRASH_SIGNAL);
}
