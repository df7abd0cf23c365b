// Holds the stamps of many files as one text for each folder. An install can have a hundred thousand files, and to read
// or compare a folder's text is far quicker than to look up each of them.

import { constants } from "node:fs";
import { basename } from "node:path";
import * as z from "zod";
import { folderOf } from "../system/files.ts";
import { groupBy } from "../system/group-by.ts";

export type Stamped = [path: string, stamp: string];

/** One file's part of its folder's text. Neither a name nor a stamp can hold a slash. */
export function rowOf(name: string, stamp: string): string {
  return `${name}/${stamp}/`;
}

/** The files of one folder, without those of its subfolders. */
export class FolderFiles implements Iterable<Stamped> {
  readonly #prefix: string;
  /** A row for each file. */
  readonly text: string;
  #byPath: Map<string, string> | undefined;

  constructor(folder: string, text: string) {
    this.#prefix = folder && `${folder}/`;
    this.text = text;
  }

  get(path: string): string | undefined {
    this.#byPath ??= new Map(this);
    return this.#byPath.get(path);
  }

  /** Gives a function that tells whether a row is the next of these, and if so moves past it. */
  reader(): (row: string) => boolean {
    let at = 0;
    return (row) => {
      const isNext = this.text.startsWith(row, at);
      if (isNext) at += row.length;
      return isNext;
    };
  }

  /** Stops at the first file that fails. */
  every(test: (file: Stamped) => boolean): boolean {
    for (const file of this) if (!test(file)) return false;
    return true;
  }

  /** Whether `other` has each of these files, with the same stamp. */
  areAllIn(other: FolderFiles | undefined): boolean {
    return other?.text === this.text || this.every(([path, stamp]) => other?.get(path) === stamp);
  }

  *[Symbol.iterator](): Iterator<Stamped> {
    const parts = this.text.split("/");
    for (let at = 1; at < parts.length; at += 2) yield [this.#prefix + parts[at - 1], parts[at] ?? ""];
  }
}

/** Paths with their stamps, as an `Inventory` has them. */
export class CompactInventory implements Iterable<Stamped> {
  /** The stamp of each folder. */
  readonly folders: ReadonlyMap<string, string>;
  /** By the folder that they are in, which need not be one of `folders`. */
  readonly files: ReadonlyMap<string, FolderFiles>;

  constructor(folders: Stamped[], files: [folder: string, text: string][]) {
    this.folders = new Map(folders);
    this.files = new Map(files.map(([folder, text]) => [folder, new FolderFiles(folder, text)]));
  }

  static of(entries: Stamped[]): CompactInventory {
    const folders = entries.filter(([, stamp]) => isFolderStamp(stamp));
    const files = entries.filter(([, stamp]) => !isFolderStamp(stamp));
    const textOf = (group: Stamped[]): string => group.map(([path, stamp]) => rowOf(basename(path), stamp)).join("");
    const texts = [...groupBy(files, ([path]) => folderOf(path))].map(([folder, group]): [string, string] => [
      folder,
      textOf(group),
    ]);
    return new CompactInventory(folders, texts);
  }

  get(path: string): string | undefined {
    return this.folders.get(path) ?? this.files.get(folderOf(path))?.get(path);
  }

  has(path: string): boolean {
    return this.get(path) !== undefined;
  }

  *[Symbol.iterator](): Iterator<Stamped> {
    yield* this.folders;
    for (const files of this.files.values()) yield* files;
  }

  toJSON(): z.input<typeof compactInventorySchema> {
    return { folders: [...this.folders], files: [...this.files].map(([folder, { text }]) => [folder, text]) };
  }
}

export function isFolderStamp(stamp: string): boolean {
  return (Number.parseInt(stamp, 10) & constants.S_IFMT) === constants.S_IFDIR;
}

function isPairOfTexts(pair: unknown): boolean {
  return Array.isArray(pair) && pair.length === 2 && typeof pair[0] === "string" && typeof pair[1] === "string";
}

/** An install can have so many folders that a schema for each pair would be slow. */
const pairsSchema = z.custom<[string, string][]>((list) => Array.isArray(list) && list.every(isPairOfTexts));

export const compactInventorySchema = z.union([
  z
    .object({ folders: pairsSchema, files: pairsSchema })
    .transform(({ folders, files }) => new CompactInventory(folders, files)),
  pairsSchema.transform(CompactInventory.of), // as version 0.1.0 wrote it
]);
