// Every harness that steadyhand can be installed into.

import { Failure } from "../../core/errors.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import type { Harness } from "./harness.ts";
import { hermes } from "./hermes.ts";
import { opencode } from "./opencode.ts";

export const HARNESSES: Harness[] = [claude, codex, opencode, gemini, hermes];

export function harnessNamed(name: string): Harness {
  const harness = HARNESSES.find((each) => each.name === name.toLowerCase());
  if (harness) return harness;
  throw new Failure(
    "BAD_USAGE",
    `"${name}" is no harness that steadyhand knows. Use ${HARNESSES.map((each) => each.name).join(", ")}.`,
  );
}
