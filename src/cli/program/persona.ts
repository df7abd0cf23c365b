// The commands that say who the assistant is.

import type { Command } from "commander";

export function addPersona(_program: Command): void {}
