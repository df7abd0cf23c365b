// set and confirm: each replaces persona.json under the writers' lock, and only over the bytes that it read.

import { type PersonaFile, parsePersonaFile, personaIn, readPersonaFile } from "../config/persona-file.ts";
import { Failure, hasCode } from "../core/errors.ts";
import { realPath, replaceContents, unwritable } from "../harness/disk.ts";
import { hashOf } from "../harness/manifest.ts";
import { withMembers } from "./json-edit.ts";
import { asWriter } from "./locks.ts";
import type { PersonaView } from "./rules/apply.ts";
import { changePersona, confirmPersona, MEMBERS, type Persona, type PersonaChanges } from "./rules/persona.ts";

export function viewPersona(home: string): PersonaView {
  const file = readPersonaFile(home);
  return { hash: file.hash, persona: personaIn(file) };
}

export function noPersona(): Failure {
  return new Failure("NO_PERSONA", "There is no persona yet. `steadyhand persona set --name Ada` makes one.");
}

export function setPersona(home: string, changes: PersonaChanges, ifHash?: string): Promise<PersonaView> {
  return write(home, ifHash, (value) => changePersona(value, changes));
}

export function confirm(home: string, ifHash?: string): Promise<PersonaView> {
  return write(home, ifHash, (value, { bytes }) => {
    if (!bytes) throw noPersona();
    return confirmPersona(value, Date.now());
  });
}

/** Null for a file that holds none that is valid. */
function validIn(file: PersonaFile): Persona | null {
  try {
    return personaIn(file);
  } catch (error) {
    if (hasCode(error, "BAD_PERSONA")) return null;
    throw error;
  }
}

function requireHash(file: PersonaFile, hash: string): void {
  if (file.hash === hash) return;
  const persona = validIn(file);
  throw new Failure(
    "PERSONA_CHANGED",
    `The persona has changed since it was read, so nothing was written. Its hash is now ${file.hash}` +
      `${persona ? `, and its name ${persona.name}` : ""}. Look at \`steadyhand persona show\`, and try again.`,
    { details: { hash: file.hash, persona } },
  );
}

function write(
  home: string,
  ifHash: string | undefined,
  decide: (value: unknown, file: PersonaFile) => Persona,
): Promise<PersonaView> {
  return asWriter(home, () => {
    const file = readPersonaFile(home);
    requireHash(file, ifHash ?? file.hash);
    const { text, value } = parsePersonaFile(file);
    const persona = decide(value, file);
    const changed = MEMBERS.filter((member) => persona[member] !== Object(value)[member]);
    if (changed.length === 0) return { hash: file.hash, persona };
    const members = changed.map((member): [string, string | undefined] => [member, persona[member]]);
    const written = Buffer.from(file.bytes ? withMembers(text, members) : `${JSON.stringify(persona, null, 2)}\n`);
    // The file is the user's, and may be a link into their dotfiles.
    const path = realPath(file.path);
    try {
      replaceContents(path, written, () => requireHash(readPersonaFile(home), file.hash));
    } catch (error) {
      throw unwritable("BAD_PERSONA", path, error);
    }
    return { hash: hashOf(written), persona };
  });
}
