// Where the program starts. It is built as CommonJS, and a hook or a relay skips the command line's parser, since Node's module
// loader and that parser each take longer to start than a hook may.

import type { Program } from "../system/chunk-loader.ts";

declare const PROGRAM: Program;

type Part = "main" | "run" | "status" | "note" | "hook";

const [command = "", second, ...more] = process.argv.slice(2);

async function load<Exports>(part: Part): Promise<Exports> {
  const { loadPart } = await import("../system/chunk-loader.ts");
  return loadPart(PROGRAM, __dirname, part, `${/^[a-z][a-z-]{0,30}$/.test(command) ? command : "help"}-${part}`);
}

/** Some commands are also built as programs of their own, in ./quick, which start sooner. */
function partForCommand(): Part {
  if (command === "run" || command === "status") return command;
  return command === "steer" && second === "note" ? "note" : "main";
}

if (command === "hook" && second && !second.startsWith("-") && more.length === 0) {
  void import("./hook-entry.ts").then(({ enterHook }) => enterHook(second, () => load("hook")));
} else if (command === "tools") {
  void import("./relay.ts").then(({ relay }) => relay(process.env.STEADYHAND_TOOLS));
} else {
  // If Node runs out of things to wait for before the command has ended, that must not look like success.
  const unfinished = (): void => {
    process.exitCode = 1;
  };
  process.once("beforeExit", unfinished);
  void load<typeof import("./main.ts")>(partForCommand())
    .then(({ main }) => main())
    .then(() => process.off("beforeExit", unfinished));
}
