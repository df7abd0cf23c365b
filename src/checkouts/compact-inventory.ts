// Holds the stamps of many files as one text for each folder. An install can have a hundred thousand files, and to read
// or compare a folder's text is far quicker than to look up each of them.

import { constants } from "node:fs";
import { basename } from "node:path";
import * as z from "zod";
import { folderOf } from "../system/files.ts";
import { groupBy } from "../system/group-by.ts";

export type Stamped = [path: string, stamp: string];

/** The files of one folder, without those of its subfolders. */
export class FolderFiles implements Iterable<Stamped> {
  readonly #prefix: string;
  /** Each name and each stamp, followed by a slash, which neither can hold. */
  readonly text: string;
  #byPath: Map<string, string> | undefined;

  constructor(folder: string, text: string) {
    this.#prefix = folder && `${folder}/`;
    this.text = text;
  }

  static of(folder: string, files: { name: string; stamp: string }[]): FolderFiles {
    return new FolderFiles(folder, files.map(({ name, stamp }) => `${name}/${stamp}/`).join(""));
  }

  get(path: string): string | undefined {
    this.#byPath ??= new Map(this);
    return this.#byPath.get(path);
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
    for (const [, name, stamp = ""] of this.text.matchAll(/([^/]+)\/([^/]+)\//g)) yield [this.#prefix + name, stamp];
  }
}

export class CompactInventory implements Iterable<Stamped> {
  /** The stamp of each folder. */
  readonly folders: ReadonlyMap<string, string>;
  /** By the folder that they are in, which need not be one of `folders`. */
  readonly files: ReadonlyMap<string, FolderFiles>;

  constructor(folders: Stamped[], files: [folder: string, text: string][]) {
    this.folders = new Map(folders);
    this.files = new Map(files.map(([folder, text]) => [folder, new FolderFiles(folder, text)]));
  }

  /** Of two entries for one path, the later counts. */
  static of(entries: Iterable<Stamped>): CompactInventory {
    const all = [...new Map(entries)];
    const files = all
      .filter(([, stamp]) => !isFolderStamp(stamp))
      .map(([path, stamp]) => ({ folder: folderOf(path), name: basename(path), stamp }));
    return new CompactInventory(
      all.filter(([, stamp]) => isFolderStamp(stamp)),
      [...groupBy(files, ({ folder }) => folder)].map(([folder, inside]) => [
        folder,
        FolderFiles.of(folder, inside).text,
      ]),
    );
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

/** There can be so many that a schema for each would be slow. */
const pairsSchema = z.custom<[string, string][]>((list) => Array.isArray(list) && list.every(isPairOfTexts));

export const compactInventorySchema = z.union([
  z
    .object({ folders: pairsSchema, files: pairsSchema })
    .transform(({ folders, files }) => new CompactInventory(folders, files)),
  pairsSchema.transform(CompactInventory.of), // as version 0.1.0 wrote it
]);
