// The commands that put steadyhand into a harness, and look after it.

import type { Command } from "commander";

export function addInstalling(_program: Command): void {}
