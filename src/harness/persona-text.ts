// The persona's part of our instructions in a harness. An install is recorded without it, and it is added as the files
// are written, so a rollback keeps today's persona and a new persona is no new install.

import { basename } from "node:path";
import { loadHomeConfig } from "../config/load.ts";
import { personaOrNone } from "../config/persona-file.ts";
import { PERSONA_MARK, personaTextForHarness } from "../persona/rules/texts.ts";
import { readBytes } from "./disk.ts";
import { INSTRUCTIONS_FILE } from "./harnesses/harness.ts";
import { readManifest, type WantedEntry, type WantedFile, type Wants } from "./manifest.ts";

const isOwnFile = ({ path }: WantedFile): boolean => basename(path) === INSTRUCTIONS_FILE;
const isBlock = ({ format }: WantedEntry): boolean => format === "markdown";

/** "" unless the user has turned it on. A broken config or persona must not keep anyone from an uninstall. */
export function currentPersonaText(home: string): string {
  const persona = personaOrNone(home);
  try {
    return persona && loadHomeConfig(home).persona?.harnesses ? personaTextForHarness(persona) : "";
  } catch {
    return "";
  }
}

export function withPersonaText({ files, entries }: Wants, personaText: string): Wants {
  return {
    files: files.map((file) => (isOwnFile(file) ? { ...file, text: file.text + personaText } : file)),
    entries: entries.map((entry) => (isBlock(entry) ? { ...entry, value: entry.value + personaText } : entry)),
  };
}

export function instructionsOf({ files, entries }: Wants): Wants {
  return { files: files.filter(isOwnFile), entries: entries.filter(isBlock) };
}

/** Whether the file at `path` has exactly that persona text, or with "" none. */
export function hasPersonaText(path: string, personaText: string): boolean {
  const text = readBytes(path)?.toString().replaceAll("\r\n", "\n") ?? "";
  return personaText ? text.includes(personaText) : !text.includes(PERSONA_MARK);
}

export function hasPersonaTextInstalled(home: string): boolean {
  try {
    const all = readManifest(home).current.installs.map(instructionsOf);
    return all.some(({ files, entries }) => [...files, ...entries].some(({ path }) => !hasPersonaText(path, "")));
  } catch {
    return false; // doctor reports a manifest or a file that cannot be read
  }
}
