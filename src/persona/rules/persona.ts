// Who the assistant is: the one reader of a persona, and what a change does to it.

import { Failure } from "../../core/errors.ts";

export const LANGUAGES = ["en", "cs", "zh"] as const;
export const ADDRESSES = ["formal", "informal"] as const;

/** The Czech cases of the user's name, besides the nominative. */
export const CASES = ["user_vocative", "user_instrumental", "user_accusative", "user_dative"] as const;

/** In the order in which they are checked and written. */
export const SETTABLE = ["name", "language", "address", "user", ...CASES, "tone"] as const;
export const MEMBERS = [...SETTABLE, "confirmed_at"] as const;

export type Language = (typeof LANGUAGES)[number];
export type Member = (typeof MEMBERS)[number];

export interface Persona {
  name: string;
  language?: Language;
  address?: (typeof ADDRESSES)[number];
  /** The user's name. Czech needs its vocative and instrumental, and T3 Code's Czech its accusative. */
  user?: string;
  user_vocative?: string;
  user_instrumental?: string;
  user_accusative?: string;
  user_dative?: string;
  tone?: string;
  confirmed_at?: string;
}

/** null takes a member out. */
export type PersonaChanges = Partial<Record<(typeof SETTABLE)[number], string | null>>;

/** What stands for the hash of a file that is not there, so that the first write can be conditional too. */
export const NO_FILE = "none";
export const DEFAULT_NAME = "steadyhand";

/** In characters. */
const LONGEST = { name: 64, tone: 500 };

const CONTROL = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/u;
const HALF = /\p{Cs}/u;
const VISIBLE = /[^\s\p{Default_Ignorable_Code_Point}]/u;
const TIME = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** What is wrong with a value, or null. */
type Check = (value: string) => string | null;

const atMost =
  (most: number): Check =>
  (value) =>
    [...value].length > most ? `is too long. Keep it to ${most} characters` : null;

const oneOf =
  (known: readonly string[]): Check =>
  (value) =>
    known.includes(value) ? null : `is not known. Make it one of ${known.join(", ")}`;

const time: Check = (value) => {
  const day = TIME.exec(value)?.[1];
  // Date reads 30 February as a day in March.
  const real = day && !Number.isNaN(Date.parse(value)) && new Date(day).toISOString().startsWith(day);
  return real ? null : "is not a time. Remove it, and run `steadyhand persona confirm`";
};

const CHECKS: Record<Member, Check> = {
  name: atMost(LONGEST.name),
  language: oneOf(LANGUAGES),
  address: oneOf(ADDRESSES),
  user: atMost(LONGEST.name),
  user_vocative: atMost(LONGEST.name),
  user_instrumental: atMost(LONGEST.name),
  user_accusative: atMost(LONGEST.name),
  user_dative: atMost(LONGEST.name),
  tone: atMost(LONGEST.tone),
  confirmed_at: time,
};

/** The cases without which the Czech text cannot be written, each as it is for Jana. */
const NEEDED_CASES: Partial<Record<Member, string>> = { user_vocative: "Jano", user_instrumental: "Janou" };

function bad(member: string, what: string): Failure {
  return new Failure("BAD_PERSONA", `${JSON.stringify(member)} ${what}.`, { details: { member } });
}

function faultOfValue(member: Member, value: unknown): string | null {
  if (typeof value !== "string") return "is not a string. Put it in double quotes";
  if (CONTROL.test(value)) return "holds a control character, such as a line break or a tab. Take that out";
  if (HALF.test(value)) return "holds half of a character (a lone surrogate). Take that out";
  if (!VISIBLE.test(value)) return "is blank. Give it a value";
  return CHECKS[member](value.trim());
}

/** `earlier` has the members that come before this one. */
function faultOf(member: Member, value: unknown, earlier: Partial<Persona>): string | null {
  const example = NEEDED_CASES[member];
  if (value !== undefined) {
    const isCase = CASES.some((one) => one === member);
    return isCase && !earlier.user ? 'is a case of "user", which is missing. Add that' : faultOfValue(member, value);
  }
  if (member === "name") return "is missing. Give the assistant one";
  if (!example || !earlier.user || earlier.language !== "cs") return null;
  return `is missing. Czech needs that case of the user's name: for Jana it is ${example}`;
}

function membersOf(value: unknown): Record<string, unknown> {
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return { ...value };
  throw new Failure("BAD_PERSONA", 'A persona is an object in braces, such as {"name": "Ada"}.');
}

/** Throws BAD_PERSONA for the first bad member: an unknown one, since it may be why another is missing, then by MEMBERS. */
export function readPersona(value: unknown): Persona {
  const given = membersOf(value);
  const [unknown] = Object.keys(given)
    .filter((key) => !MEMBERS.includes(key as Member))
    .sort();
  if (unknown !== undefined) throw bad(unknown, `is not a member of a persona. They are ${MEMBERS.join(", ")}`);
  const persona: Record<string, string> = {};
  for (const member of MEMBERS) {
    const fault = faultOf(member, given[member], persona);
    if (fault) throw bad(member, fault);
    if (given[member] !== undefined) persona[member] = String(given[member]).trim();
  }
  return persona as unknown as Persona;
}

/**
 * `current` need not be valid, so that a change can mend it. A confirmation was of the persona as it stood, so it goes
 * when anything changes. The cases of the user's name go with the name, unless they are given anew.
 */
export function changePersona(current: unknown, changes: PersonaChanges): Persona {
  const { confirmed_at, ...before } = membersOf(current);
  const next = { ...before };
  if (changes.user !== undefined && changes.user?.trim() !== before.user) {
    for (const member of CASES) next[member] = undefined;
  }
  for (const member of SETTABLE) if (changes[member] !== undefined) next[member] = changes[member] ?? undefined;
  const persona = readPersona(next);
  const same = SETTABLE.every((member) => persona[member] === before[member]);
  return same ? readPersona({ ...persona, confirmed_at }) : persona;
}

export function confirmPersona(current: unknown, now: number): Persona {
  return readPersona({ ...membersOf(current), confirmed_at: new Date(now).toISOString() });
}
