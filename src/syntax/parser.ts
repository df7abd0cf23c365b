// Parses source text with tree-sitter. The library and each grammar are loaded at their first use.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import type { Node } from "web-tree-sitter";

export type { Node };

declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

/** The tree is freed when `read` returns, so its result must hold no node. Bad syntax gives `ERROR` nodes. */
export type Parse = <Result>(text: string, read: (root: Node) => Result) => Result;

/** V8 takes a second to optimize a grammar, and Node waits for that before it exits. These turn the optimizing off. */
const TIERING_FLAGS = ["wasm-dynamic-tiering", "wasm-tier-up", "wasm-lazy-compilation"];

const parsers = new Map<string, Promise<Parse>>();
let initialized: Promise<void> | undefined;

/** Each grammar must also be in `WASM_FILES` of scripts/build.mjs. */
export function loadParser(grammar: "bash" | "rust" | "tsx" | "typescript"): Promise<Parse> {
  const parser = parsers.get(grammar) ?? createParser(grammar);
  parsers.set(grammar, parser);
  return parser;
}

async function createParser(grammar: string): Promise<Parse> {
  const [{ Language, Parser }, v8] = await Promise.all([import("web-tree-sitter"), import("node:v8")]);
  initialized ??= Parser.init({ wasmBinary: readWasm("web-tree-sitter/web-tree-sitter.wasm") });
  await initialized;
  const bytes = readWasm(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  for (const flag of TIERING_FLAGS) v8.setFlagsFromString(`--no-${flag}`);
  const compiled = new WebAssembly.Module(bytes);
  // With other flags than it started with, V8 would reject the program's code cache.
  for (const flag of TIERING_FLAGS) v8.setFlagsFromString(`--${flag}`);
  const parser = new Parser().setLanguage(Language.loadSync(compiled));
  return (text, read) => {
    const tree = parser.parse(text);
    if (!tree) throw new Error(`The ${grammar} parser gave no tree.`);
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  };
}

/** The built program has the file beside it. Code that runs from source finds it in node_modules. */
function readWasm(specifier: string): Buffer {
  const beside = fileURLToPath(new URL(basename(specifier), import.meta.url));
  return readFileSync(existsSync(beside) ? beside : createRequire(import.meta.url).resolve(specifier));
}
