// Reads persona.json, which is JSON with comments like the config files.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getNodeValue } from "jsonc-parser";
import { Failure, hasCode, messageOf } from "../core/errors.ts";
import { DEFAULT_NAME, NO_FILE, type Persona, readPersona } from "../persona/rules/persona.ts";
import { lineAt, parseJsonc } from "./jsonc.ts";

/** The file at one moment. It may hold anything. */
export interface PersonaFile {
  path: string;
  /** Of its bytes, or NO_FILE. */
  hash: string;
  bytes: Buffer | null;
}

export const PERSONA_FILE = "persona.json";

export function readPersonaFile(home: string): PersonaFile {
  const path = join(home, PERSONA_FILE);
  try {
    const bytes = readFileSync(path);
    return { path, bytes, hash: createHash("sha256").update(bytes).digest("hex") };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return { path, bytes: null, hash: NO_FILE };
    throw new Failure("BAD_PERSONA", `${path}: ${messageOf(error)}. Make it a readable file.`);
  }
}

/** `value` is `{}` for a file that is missing or holds only comments. Throws BAD_PERSONA unless it is JSON. */
export function parsePersonaFile({ path, bytes }: PersonaFile): { text: string; value: unknown } {
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes ?? undefined);
  } catch {
    throw new Failure("BAD_PERSONA", `${path} is not UTF-8 text. Save it as UTF-8.`);
  }
  const at = (offset: number): string => `${path}:${lineAt(text, offset)}`;
  const { root, error, repeated } = parseJsonc(text);
  if (error) {
    const fix = "Check its commas, braces and straight double quotes";
    throw new Failure("BAD_PERSONA", `${at(error.offset)}: this is not valid JSON. ${fix}.`);
  }
  if (!repeated) return { text, value: root ? getNodeValue(root) : {} };
  const message = `${at(repeated.offset)}: ${JSON.stringify(repeated.value)} is set twice. Keep one of them.`;
  throw new Failure("BAD_PERSONA", message, { details: { member: repeated.value } });
}

/** Null if there is no file. Throws BAD_PERSONA. */
export function personaIn(file: PersonaFile): Persona | null {
  if (!file.bytes) return null;
  const { value } = parsePersonaFile(file);
  try {
    return readPersona(value);
  } catch (error) {
    if (!hasCode(error, "BAD_PERSONA")) throw error;
    throw new Failure("BAD_PERSONA", `${file.path}: ${error.message}`, { details: error.details });
  }
}

/** For work that must go on whatever the file holds. `persona show` says what is wrong with it. */
export function personaOrNone(home: string): Persona | null {
  try {
    return personaIn(readPersonaFile(home));
  } catch {
    return null;
  }
}

/** What the assistant is called in the workspace and in messages. Never throws. */
export function assistantName(home: string): string {
  return personaOrNone(home)?.name ?? DEFAULT_NAME;
}
