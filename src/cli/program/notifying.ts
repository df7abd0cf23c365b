// The command that tries the notifications.

import type { Command } from "commander";

export function addNotifying(_program: Command): void {}
