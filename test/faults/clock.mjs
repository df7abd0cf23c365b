// Loaded with `node --import`. Moves the wall clock by the milliseconds in a file, and leaves timers as they are.

import { readFileSync } from "node:fs";

const { now } = Date;
Date.now = () => now() + Number(readFileSync(process.env.CLOCK_FILE, "utf8"));
