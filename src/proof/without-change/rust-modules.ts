// Finds where a Rust file is declared as a module.

import { posix } from "node:path";
import { RUST_FOR_TESTS } from "../../syntax/inline-tests.ts";
import { isTest } from "../guard/conventions.ts";
import type { Tree } from "../guard/tree.ts";

export interface ModuleDeclaration {
  /** The file that holds it. */
  parent: string;
  name: string;
  /** `mod name;`, with its attributes and visibility. */
  text: string;
}

export const CRATE_ROOT = /(?:^|\/)(?:lib|main|bin\/[^/]+)\.rs$/;

export async function declarationOf(path: string, tree: Tree): Promise<ModuleDeclaration | null> {
  const { dir, name } = posix.parse(path.replace(/\/mod\.rs$/, ".rs"));
  if (CRATE_ROOT.test(path) || !/^\w+$/.test(name)) return null;
  const pattern = new RegExp(`^[ \\t]*(?:#\\[.*\\]\\s*){0,9}(?:pub(?:\\(.*\\))? )?mod ${name};`, "m");
  for (const parent of [...["lib.rs", "main.rs", "mod.rs"].map((file) => posix.join(dir, file)), `${dir}.rs`]) {
    const [text] = (tree.paths.has(parent) && pattern.exec((await tree.read(parent)) ?? "")) || [];
    if (text) return { parent, name, text };
  }
  return null;
}

/** Whether the whole file is compiled only for tests. */
export async function isRustTestModule(path: string, tree: Tree): Promise<boolean> {
  if (/^#!\[cfg\(test\)\]/m.test((await tree.read(path)) ?? "")) return true;
  const declaration = await declarationOf(path, tree);
  if (!declaration) return isTest(path);
  return RUST_FOR_TESTS.test(declaration.text) || isRustTestModule(declaration.parent, tree);
}
