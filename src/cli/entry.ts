// Where the program starts. A hook skips the command line's parser, which takes longer to load than a hook may.

const [command, harness, ...more] = process.argv.slice(2);
if (command === "hook" && harness && !harness.startsWith("-") && more.length === 0)
  await (await import("./hook.ts")).hook(harness);
else await import("./main.ts");

export {};
