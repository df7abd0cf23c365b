// Not every file's name is UTF-8. A path that passes from git back to git or to the disk is therefore held as "bytes":
// a string with one character for each byte.

export function asText(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

export function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

/** The file below `root` with that path. */
export function fileAt(root: string, bytes: string): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), Buffer.from(bytes, "latin1")]);
}
