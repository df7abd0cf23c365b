// The program that an installed hook runs: `node hook.cjs <harness>`. CommonJS, since that starts sooner than a module.

import { hook } from "./hook.ts";

void hook(process.argv.at(-1) ?? "");
