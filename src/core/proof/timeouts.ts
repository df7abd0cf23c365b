// Bounds the time that a check which hangs can take: the second timeout in a row is a question.

import type { Plan } from "../plan/state.ts";
import { bullets, describeEvidence, duration, paragraphs } from "../words.ts";
import type { CheckRun, Evidence } from "./state.ts";

export const MOST_TIMEOUTS = 2;

export function isTimeout({ outcome }: Pick<Evidence, "outcome">): boolean {
  return outcome === "timeout";
}

export function timedOutIn({ evidence }: CheckRun): string[] {
  return evidence.filter(isTimeout).map(({ command }) => command);
}

export function describeTimeouts({ settings }: Plan, timeouts: Evidence[]): string {
  const limit = duration(settings.limits.checkSeconds * 1000);
  return paragraphs(
    `A command has run into its time limit (\`limits.checkSeconds\`, ${limit}) twice in a row:`,
    bullets(timeouts.map(describeEvidence)),
  );
}
