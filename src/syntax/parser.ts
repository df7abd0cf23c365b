// Parses source text with tree-sitter. The library and each grammar are loaded at their first use.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import type { Node, Parser } from "web-tree-sitter";

export type { Node };
export type Grammar = "bash" | "go" | "python" | "rust" | "tsx" | "typescript";

declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

/** The tree is freed when `read` returns, so its result must hold no node. Bad syntax gives `ERROR` nodes. */
export type Parse = <Result>(text: string, read: (root: Node) => Result) => Result;

/** Thrown by `Parse` for text that is binary, or too long, too slow or too deeply nested to read. */
export class Unparsable extends Error {}

const MOST_CHARACTERS = 1_000_000;
/** Processor time, so that a busy machine gives the same answer as an idle one. */
const MOST_MICROSECONDS = 2_000_000;
/** V8 takes a second to optimize a grammar, and Node waits for that before it exits. These turn the optimizing off. */
const TIERING_FLAGS = ["wasm-dynamic-tiering", "wasm-tier-up", "wasm-lazy-compilation"];

const parsers = new Map<string, Promise<Parser>>();
let initialized: Promise<void> | undefined;

/** All calls of the result share one time limit. Each grammar must also be in `WASM_FILES` of scripts/build.mjs. */
export async function loadParser(grammar: Grammar): Promise<Parse> {
  const loading = parsers.get(grammar) ?? createParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  let timeLeft = MOST_MICROSECONDS;
  return (text, read) => {
    if (timeLeft < 0 || text.length > MOST_CHARACTERS || text.includes("\0")) throw new Unparsable();
    const [start, limit] = [process.cpuUsage(), timeLeft];
    parser.reset(); // or it would resume a parse that ran out of time
    const tree = parser.parse(text, null, { progressCallback: () => process.cpuUsage(start).user > limit });
    try {
      if (!tree) throw new Unparsable();
      return read(tree.rootNode);
    } catch (error) {
      throw error instanceof RangeError ? new Unparsable() : error; // the call stack overflowed
    } finally {
      tree?.delete();
      timeLeft = limit - process.cpuUsage(start).user;
    }
  };
}

/** What `work` gives, or `fallback` if it meets text that cannot be parsed or is nested too deeply to walk. */
export async function unlessUnparsable<Result>(work: () => Promise<Result>, fallback: Result): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Unparsable || error instanceof RangeError) return fallback;
    throw error;
  }
}

/** Leaves out what a formatter may change: comments, commas, semicolons, and the kind of quotes around a string. */
export function tokensOf(node: Node): string[] {
  if (/comment$|^[,;]$/.test(node.type)) return [];
  if (node.type === "string") return [`"${node.text.slice(1, -1)}"`];
  return node.childCount === 0 ? [node.text] : node.children.flatMap(tokensOf);
}

/** Lets code be compared whatever its layout and comments. */
export function normalizedCode(node: Node | null): string {
  return node ? tokensOf(node).join(" ") : "";
}

async function createParser(grammar: string): Promise<Parser> {
  const [{ Language, Parser }, v8] = await Promise.all([import("web-tree-sitter"), import("node:v8")]);
  initialized ??= Parser.init({ wasmBinary: readWasm("web-tree-sitter/web-tree-sitter.wasm") });
  await initialized;
  const bytes = readWasm(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  for (const flag of TIERING_FLAGS) v8.setFlagsFromString(`--no-${flag}`);
  const compiled = new WebAssembly.Module(bytes);
  // With other flags than it started with, V8 would reject the program's code cache.
  for (const flag of TIERING_FLAGS) v8.setFlagsFromString(`--${flag}`);
  return new Parser().setLanguage(Language.loadSync(compiled));
}

/** The built program has the file beside it. Code that runs from source finds it in node_modules. */
function readWasm(specifier: string): Buffer {
  const beside = fileURLToPath(new URL(basename(specifier), import.meta.url));
  return readFileSync(existsSync(beside) ? beside : createRequire(import.meta.url).resolve(specifier));
}
