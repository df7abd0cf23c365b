// Changes members of a JSON object in its text, and keeps the comments and all else.

import type { Entry } from "../harness/formats/format.ts";
import { json } from "../harness/formats/json.ts";

function withMember(text: string, key: string, value: string | undefined): string {
  const now: Entry = { format: "json", at: [key], value: json.read(text, [key]) };
  if (now.value === value) return text;
  if (now.value === undefined) return json.insert(text, { ...now, value }).text;
  return value === undefined ? json.remove(text, now, {}) : (json.replace?.(text, now, value, {}).text ?? text);
}

/** `undefined` takes a member out. Throws unless each reads back as it was given. */
export function withMembers(text: string, members: [key: string, value: string | undefined][]): string {
  const edited = members.reduce((sofar, [key, value]) => withMember(sofar, key, value), text);
  const wrong = members.find(([key, value]) => json.read(edited, [key]) !== value);
  if (wrong) throw new Error(`"${wrong[0]}" would not read back`);
  return edited;
}
