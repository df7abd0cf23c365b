// The routes about the persona.

import * as z from "zod";
import type { LongRunning } from "../app/process/long-running.ts";
import { Failure, hasCode } from "../core/errors.ts";
import type { Fault } from "../core/faults.ts";
import { applyPersona, targetStatuses } from "../persona/apply.ts";
import { APPLIED, TARGET_STATUS } from "../persona/rules/apply.ts";
import {
  ADDRESSES,
  changePersona,
  LANGUAGES,
  LONGEST,
  type PersonaChanges,
  SETTABLE,
} from "../persona/rules/persona.ts";
import { personaText } from "../persona/rules/texts.ts";
import { confirm, setPersona, viewPersona } from "../persona/write.ts";
import type { Route } from "./router.ts";

const WAIT_SECONDS = 10;

const PERSONA = z
  .object({
    name: z.string(),
    language: z.enum(LANGUAGES),
    address: z.enum(ADDRESSES),
    user: z.string(),
    user_vocative: z.string(),
    user_instrumental: z.string(),
    user_accusative: z.string(),
    user_dative: z.string(),
    tone: z.string(),
    confirmed_at: z.string(),
  })
  .partial()
  .required({ name: true });
const VIEW = z.object({ hash: z.string().describe('"none" while there is no file.'), persona: PERSONA.nullable() });
// The values are checked by the persona's own reader, which names the bad member.
const member = z.string().nullable().optional().describe("null takes it out. Left out, it stays as it is.");
const CHANGES = z.strictObject(
  Object.fromEntries(SETTABLE.map((name) => [name, member])) as Record<(typeof SETTABLE)[number], typeof member>,
);
const ifHash = z.string().optional().describe("The hash that was read. If it is not current: 409 PERSONA_CHANGED.");

/** A member that was sent and is refused is also given as a bad field, which the page says in the user's language. */
async function namingField<T>(sent: PersonaChanges, act: () => T | Promise<T>): Promise<T> {
  try {
    return await act();
  } catch (error) {
    if (!hasCode(error, "BAD_PERSONA")) throw error;
    const { code, message, details } = error;
    const field = SETTABLE.find((name) => name === details.member && sent[name] !== undefined);
    if (!field) throw error;
    const value = sent[field]?.trim();
    const limit = field === "tone" ? LONGEST.tone : LONGEST.name;
    let fault: Fault = { kind: "other", text: message.replace(`"${field}" `, "").replace(/\.$/, "") };
    if (!value) fault = { kind: "blank" };
    else if ([...value].length > limit) fault = { kind: "longest", limit };
    throw new Failure(code, message, { details: { ...details, fields: [{ field, ...fault }] } });
  }
}

export function addPersona(route: Route, { context, stop }: LongRunning): void {
  const { home } = context;
  route("GET /persona", { summary: "The persona, with its hash.", answer: VIEW }, async () => viewPersona(home));
  route(
    "POST /persona",
    { summary: "Changes the named members of the persona.", body: CHANGES.extend({ ifHash }), answer: VIEW },
    ({ body }) => namingField(body, () => setPersona(home, body, body.ifHash)),
  );
  route(
    "POST /persona/confirm",
    { summary: "Records that the persona is right as it stands.", body: z.strictObject({ ifHash }), answer: VIEW },
    ({ body }) => confirm(home, body.ifHash),
  );
  route(
    "POST /persona/preview",
    {
      summary: "What an agent would be told by a persona with just these members. Nothing is stored.",
      body: CHANGES,
      answer: z.object({ voice: z.string() }),
      changesNothing: true,
    },
    ({ body }) => namingField(body, () => ({ voice: personaText(changePersona({}, body)) })),
  );
  route(
    "GET /persona/targets",
    { summary: "Whether each target is up to date.", answer: z.object({ targets: z.array(TARGET_STATUS) }) },
    async () => ({ targets: await targetStatuses(context, viewPersona(home).persona) }),
  );
  route("POST /persona/apply", { summary: "Brings every target to the persona.", answer: APPLIED }, () =>
    applyPersona(context, { waitSeconds: WAIT_SECONDS, stop }),
  );
}
