// Turns the bytes of a brief into text.

import { isUtf8 } from "node:buffer";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Failure } from "../core/errors.ts";

export const MAX_BRIEF_BYTES: number = 1024 * 1024;

/** Text saved from a terminal has colour codes, which would hide a heading or a label. */
const COLOUR_CODE = new RegExp(`${"\x1b"}\\[[\\d;]*m`, "g");

/** Text from a web page has a no-break space here, which would leave a heading or a list item as plain words. */
const AFTER_MARKER = /^( *(?:#{1,6}|[-+*]|\d{1,9}[.)]))\u00a0+ ?/gm;

/** The same in and after a box, which would then be no box. */
const BOX = /^( *(?:[-+*]|\d{1,9}[.)]) +)\[[ xX\u00a0]\][ \u00a0]/gm;

/** Reads UTF-8, or UTF-16 with a byte order mark. Lines of the result end in LF. */
export function decodeBrief(bytes: Uint8Array, source: string): string {
  const refusal = (message: string): Failure => new Failure("BAD_BRIEF", `${source}: ${message}`);
  if (bytes.length > MAX_BRIEF_BYTES) {
    throw refusal("the brief is over 1 MB. Split it, or move long material into files that it names.");
  }
  let text = legacyHookDecode(bytes);
  // The decoder gives U+FFFD for bytes that it cannot read. Valid UTF-8 may also hold that character.
  if (text.includes("\ufffd") && !isUtf8(bytes)) {
    throw refusal("the brief is binary, or its text is not UTF-8. Save it as Markdown in UTF-8.");
  }
  if (text.includes("\0")) throw refusal("the brief is binary, not text. Save it as Markdown in UTF-8.");
  text = text.replace(COLOUR_CODE, "");
  if (!text.trim()) throw refusal("the brief is empty. Write in it what you want done.");
  return text
    .replace(/\r\n?/g, "\n")
    .replace(AFTER_MARKER, "$1 ")
    .replace(BOX, (box) => box.replaceAll("\u00a0", " "));
}
