// Changes members of a JSON object in its text, and keeps the comments and all else.

import type { Entry } from "../harness/formats/format.ts";
import { json } from "../harness/formats/json.ts";

/** `undefined` takes the member out. Throws unless it reads back as it was given. */
export function withMemberAt(text: string, at: string[], value: string | undefined): string {
  const edited = edit(text, { format: "json", at, value: json.read(text, at) }, value);
  if (json.read(edited, at) !== value) throw new Error(`"${at.join(".")}" would not read back`);
  return edited;
}

function edit(text: string, now: Entry, value: string | undefined): string {
  if (now.value === value) return text;
  if (now.value === undefined) return json.insert(text, { ...now, value }).text;
  return value === undefined ? json.remove(text, now, {}) : (json.replace?.(text, now, value, {}).text ?? text);
}

export function withMembers(text: string, members: [key: string, value: string | undefined][]): string {
  return members.reduce((sofar, [key, value]) => withMemberAt(sofar, [key], value), text);
}
