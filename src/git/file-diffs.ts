// What differs between two commits, file by file, in bounded memory however large one file's change is.

import { fields, type Git } from "./git.ts";

export interface ChangedFile {
  path: string;
  /** The same as `path`, unless the file was renamed. */
  oldPath: string;
  kind: "add" | "delete" | "modify" | "rename";
  /** The ids of its content before and after. Null where there is no file. */
  oldId: string | null;
  newId: string | null;
}

export interface FileChange extends ChangedFile {
  /** Its lines. Both are 0 for a binary file. */
  added: number;
  removed: number;
  binary: boolean;
}

export interface FileDiff extends FileChange {
  /** As git prints it. Null if it was cut. */
  patch: string | null;
  /** The size of the patch, even if it was cut. */
  bytes: number;
}

export interface Room {
  /** In bytes: for the patch of one file, and for all of them. */
  each: number;
  all: number;
}

const KINDS: Record<string, ChangedFile["kind"]> = { A: "add", D: "delete", R: "rename" };
const DIFF = ["diff-tree", "-r", "--find-renames"];
const LITERAL = { GIT_LITERAL_PATHSPECS: "1" };
const NEXT_FILE = "\ndiff --git ";

export async function listChangedFiles(git: Git, from: string, to: string): Promise<ChangedFile[]> {
  return takeRawRows(fields(await git([...DIFF, "-z", "--raw", "--no-abbrev", from, to, "--"])).reverse());
}

export async function countChanges(git: Git, from: string, to: string, paths: string[] = []): Promise<FileChange[]> {
  const args = [...DIFF, "-z", "--raw", "--no-abbrev", "--numstat", from, to, "--", ...paths];
  const rest = fields(await git(args, { env: LITERAL })).reverse();
  // The counts follow in the same order. Those of a renamed file have its two paths as fields of their own.
  return takeRawRows(rest).map((file) => {
    const [added, removed] = (rest.pop() ?? "").split("\t");
    if (file.kind === "rename") rest.splice(-2);
    return { ...file, added: Number(added) || 0, removed: Number(removed) || 0, binary: added === "-" };
  });
}

/** For each commit, the paths that it changes in its parent. A merge has none. */
export async function pathsChangedBy(git: Git, commits: string[]): Promise<Map<string, string[]>> {
  const paths = new Map(commits.map((commit): [string, string[]] => [commit, []]));
  const args = ["diff-tree", "--stdin", "-r", "-z", "--name-only"];
  let current: string[] | undefined;
  for (const field of fields(await git(args, { input: commits.map((commit) => `${commit}\n`).join("") }))) {
    if (paths.has(field)) current = paths.get(field);
    else current?.push(field);
  }
  return paths;
}

/** Takes the rows of `--raw` off the end of `rest`, which is git's output in reverse. */
function takeRawRows(rest: string[]): ChangedFile[] {
  const files: ChangedFile[] = [];
  const idOf = (id = ""): string | null => (/^0+$/.test(id) ? null : id);
  while (rest.at(-1)?.startsWith(":")) {
    const [, , before, after, status = ""] = (rest.pop() ?? "").split(" ");
    const kind = KINDS[status.charAt(0)] ?? "modify";
    const oldPath = rest.pop() ?? "";
    const path = kind === "rename" ? (rest.pop() ?? "") : oldPath;
    files.push({ path, oldPath, kind, oldId: idOf(before), newId: idOf(after) });
  }
  return files;
}

/** Every changed file is listed. A patch that does not fit is left out, and later ones that do fit are kept. */
export async function diffFiles(
  git: Git,
  from: string,
  to: string,
  room: Room,
  paths: string[] = [],
): Promise<FileDiff[]> {
  const patches = new PatchSplitter(room);
  const [files] = await Promise.all([
    countChanges(git, from, to, paths),
    git([...DIFF, "--patch", from, to, "--", ...paths], { env: LITERAL, onOutput: (chunk) => patches.add(chunk) }),
  ]);
  const found = patches.end();
  return files.map((file, index) => ({ ...file, patch: null, bytes: 0, ...found[index] }));
}

/** Splits git's output by file as it comes. Until a patch is whole, it is held with one character for each byte. */
class PatchSplitter {
  readonly #patches: Pick<FileDiff, "patch" | "bytes">[] = [];
  readonly #each: number;
  #left: number;
  #unread = "";
  #file = { heading: "", text: "", bytes: 0 };

  constructor({ each, all }: Room) {
    this.#each = each;
    this.#left = all;
  }

  add(chunk: Buffer): void {
    let text = this.#unread + chunk.toString("latin1");
    for (;;) {
      const start = text.indexOf(NEXT_FILE) + 1;
      const end = start > 0 ? text.indexOf("\n", start) : -1;
      if (end < 0) {
        // The next file's heading may have begun, and is read once it is whole.
        const sure = start > 0 ? start - 1 : Math.max(0, text.length - NEXT_FILE.length);
        this.#append(text.slice(0, sure));
        this.#unread = text.slice(sure);
        return;
      }
      this.#append(text.slice(0, start));
      // A file that became a link, or the reverse, has two patches under one heading.
      if (!this.#file.heading.startsWith(text.slice(start, end + 1))) this.#close();
      text = text.slice(start);
    }
  }

  end(): Pick<FileDiff, "patch" | "bytes">[] {
    this.#append(this.#unread);
    if (this.#file.bytes > 0) this.#close();
    return this.#patches;
  }

  #append(text: string): void {
    const file = this.#file;
    if (!file.heading.includes("\n")) file.heading += text.slice(0, text.indexOf("\n") + 1 || undefined);
    file.bytes += text.length;
    file.text = this.#fits() ? file.text + text : "";
  }

  #fits(): boolean {
    return this.#file.bytes <= Math.min(this.#each, this.#left);
  }

  #close(): void {
    const { text, bytes } = this.#file;
    const fits = this.#fits();
    if (fits) this.#left -= bytes;
    this.#patches.push({ patch: fits ? Buffer.from(text, "latin1").toString() : null, bytes });
    this.#file = { heading: "", text: "", bytes: 0 };
  }
}
