// This program: its version, and how to start it again.

import { fileURLToPath } from "node:url";
import { version } from "../../package.json";

export const VERSION: string = version;

/** Every file of the bundle sits beside cli.js. */
export const SELF = { command: process.execPath, args: [fileURLToPath(new URL("cli.js", import.meta.url))] };
