// Where the thread that runs discord.js starts. Import it only with `import()`, so that it is a chunk of its own.
//
// Node loads that chunk and the client's by itself, without the program's loader. So neither may evaluate `import.meta`
// there, nor import a module that the build makes lazy (scripts/build-plugins.mjs).

import { isMainThread } from "node:worker_threads";

export function entry(): URL {
  return new URL(import.meta.url);
}

if (!isMainThread) void import("./client.ts");
