// What esbuild is told so that a process loads and runs less as it starts.

import { readFileSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";

/** The MCP SDK sets up a JSON Schema compiler for every connection, and seldom has a schema for it. */
const LAZY_VALIDATOR = `export class AjvJsonSchemaValidator {
  #real;
  getValidator(schema) {
    this.#real ??= new (require("./ajv-provider.js").AjvJsonSchemaValidator)();
    return this.#real.getValidator(schema);
  }
}`;

export const trimLibraries = {
  name: "trim-libraries",
  setup({ onLoad, onResolve }) {
    // One `import { z }` anywhere would otherwise bring zod's messages in every language.
    onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
    // It would set up the stream of standard output only to guess at colours, which we decide on ourselves.
    onLoad({ filter: /\/picocolors\/picocolors\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace("p.stdout", "null"),
    }));
    // In a chunk, this import becomes a call to `require`, which the library's own variable of that name hides.
    onLoad({ filter: /\/web-tree-sitter\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace('await import("module")', 'process.getBuiltinModule("module")'),
    }));
    // Secretlint would time every rule on every file, and keep all the timings for as long as a worker lives.
    onLoad({ filter: /\/@secretlint\/profiler\// }, () => ({
      contents: "export const secretLintProfiler = { mark() {} };",
    }));
    onResolve({ filter: /^\.\.\/validation\/ajv-provider\.js$/ }, ({ resolveDir }) => ({
      namespace: "lazy-validator",
      path: "ajv-provider",
      pluginData: `${dirname(resolveDir)}/validation`,
    }));
    onLoad({ filter: /./, namespace: "lazy-validator" }, ({ pluginData }) => ({
      contents: LAZY_VALIDATOR,
      resolveDir: pluginData,
    }));
  },
};

/** Each of these takes Node about as long to load as all the work of a quick command, which seldom calls them. */
const SLOW_BUILTINS = /^node:(child_process|crypto|fs\/promises|timers\/promises|os|net|tty)$/;

/** Slow to start, and left unused by most runs of the files that import them. Each becomes a part of the program. */
export const SELDOM_USED = ["@clack/prompts", "croner", "execa", "log-update"];

/** Marks those to be loaded at their first use, for code that is known to do nothing with them but call them. */
export const lazyImports = {
  name: "lazy-imports",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^[^.]/ }, ({ path, importer, kind }) => {
      const known = kind !== "entry-point" && !/\/node_modules\/(?!commander\/)/.test(importer);
      const lazy = known && (SLOW_BUILTINS.test(path) || SELDOM_USED.includes(path));
      return lazy ? { path: `lazy:${path}`, external: true } : null;
    }),
};

/**
 * Gives the program that starts at `entry` one chunk with all that it imports at once. esbuild makes a chunk for each set
 * of entries that share code, and each `import()` is an entry. So each of those is made to import the first.
 */
export const oneFirstChunk = (entry) => ({
  name: "one-first-chunk",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir, kind }) =>
      kind === "dynamic-import"
        ? { namespace: "later", path: relative(dirname(entry), resolve(resolveDir, path)) }
        : null,
    );
    onLoad({ filter: /./, namespace: "later" }, ({ path }) => ({
      contents: `import "./${basename(entry)}"; export * from "./${path}";`,
      resolveDir: dirname(entry),
    }));
  },
});
