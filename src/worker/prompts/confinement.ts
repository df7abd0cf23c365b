// What a confined agent is told of where it can write.

import type { Widening } from "../../confine/policy.ts";
import { code } from "../../core/words.ts";

export function confinementPrompt({ writable }: Widening): string {
  const places = ["the current folder", "the temporary folder", "package caches", ...writable.map(code)];
  return (
    `You are confined, and so are setup and checks. These are writable: ${places.join(", ")}. All else is read-only, ` +
    "above all the user's own checkout and home folder, and their credentials and processes are hidden. So install " +
    "nothing globally, and push nothing. If the work needs more, say so, and do not look for a way round it."
  );
}
