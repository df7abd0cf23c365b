// Guesses from names alone whether one file uses or tests another.

import { posix } from "node:path";
import { isTest, languageOf } from "../guard/conventions.ts";

/** Whether text imports or runs the code at `path`, or names the data there or its folder. */
export function refersTo(text: string, path: string): boolean {
  const [file, folder, module] = [posix.basename(path), posix.basename(posix.dirname(path)), moduleName(path)];
  if (!text.includes(module) && !text.includes(folder)) return false;
  const byName = `(?<![\\w.-])${literally(file)}(?![\\w-])`;
  const pattern = {
    js: `["'\`][^"'\`\\s]{0,300}/${literally(module)}(?:/index)?(?:\\.\\w+)?["'\`]`,
    python: `^[ \\t]*(?:from|import) .*\\b${literally(module)}\\b`,
    go: `/${literally(folder)}"`,
    data: `["'\`/]${literally(folder)}/?(?:["'\`*]|\\$?\\{)|/${literally(module)}["']`,
  }[(languageOf(path) ?? "data") as string];
  return new RegExp(pattern ? `${byName}|${pattern}` : byName, "m").test(text);
}

/** As `cart.test.js` and `test_cart.py` are named after `cart`. */
export function isNamedAfter(test: string, path: string): boolean {
  const name = posix.parse(test).name;
  const subjects = [/[._-](?:tests?|spec)$/, /^test[_-]/].map((affix) => name.replace(affix, ""));
  return subjects.some((subject) => subject !== name && subject === moduleName(path)) && isTest(test);
}

function moduleName(path: string): string {
  const { name, dir } = posix.parse(path);
  return /^(?:index|__init__)$/.test(name) && dir !== "" ? posix.basename(dir) : name;
}

function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
