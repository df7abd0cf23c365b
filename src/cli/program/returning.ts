// The commands for coming back to a result.

import type { Command } from "commander";

export function addReturning(_program: Command): void {}
