// Tells what a file is from its bytes, so that what is served as a picture is one.

import { isUtf8 } from "node:buffer";
import type { Artifact } from "../../core/proof/state.ts";

/** How the bytes of each type of picture begin, read as Latin-1. SVG is not among them, since it can hold scripts. */
export const SIGNATURES = {
  "image/png": /^.PNG/s,
  "image/jpeg": /^\u00ff\u00d8/,
  "image/gif": /^GIF8/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

export function typeOf(content: Buffer): Artifact["type"] {
  if (isUtf8(content) && !content.includes(0)) return "text/plain";
  const start = content.toString("latin1", 0, 16);
  const pictures = Object.keys(SIGNATURES) as (keyof typeof SIGNATURES)[];
  return pictures.find((type) => SIGNATURES[type].test(start)) ?? "application/octet-stream";
}
