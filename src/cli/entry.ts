// Where the program starts. It is built as CommonJS, and a hook skips the command line's parser, since Node's module
// loader and that parser each take longer to start than a hook may.

const [command, harness, ...more] = process.argv.slice(2);
if (command === "hook" && harness && !harness.startsWith("-") && more.length === 0) {
  void import("./hook.ts").then(({ hook }) => hook(harness));
} else {
  // If Node runs out of things to wait for before the command has ended, that must not look like success.
  const unfinished = (): void => {
    process.exitCode = 1;
  };
  process.once("beforeExit", unfinished);
  void import("./main.ts").then(() => process.off("beforeExit", unfinished));
}
