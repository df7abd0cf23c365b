// Where the program starts. A hook skips the command line's parser, which takes longer to load than a hook may.

const [command, harness, ...more] = process.argv.slice(2);
if (command === "hook" && harness && !harness.startsWith("-") && more.length === 0) {
  process.getBuiltinModule("node:module").createRequire(import.meta.url)("./hook.cjs");
} else {
  await import("./main.ts");
}
