// A notification as it leaves: the event that a plain webhook or a command gets, and its text for a person.

import { listAgents } from "../agents/catalog.ts";
import { loginOf } from "../agents/login.ts";
import type { Context } from "../app/process/context.ts";
import { assistantName } from "../config/persona-file.ts";
import { describeCandidate } from "../core/capacity/waits.ts";
import { paragraphs } from "../core/words.ts";
import { stripControl } from "../system/text.ts";
import type { Notification } from "./rules/notifications.ts";
import type { Settings } from "./settings.ts";

/** Its shape is public: fields may be added, never changed or removed. */
export interface NotifyEvent extends Omit<Notification, "until" | "login"> {
  /** The same in each try, so that a receiver can drop a repeat. */
  id: string;
  at: string;
  assistant: string;
  until: string | null;
}

/** Brings it up to date with what the store does not know. Null if it is no longer true. */
export function asOfNow(
  { home, env }: Context,
  { agents }: Settings,
  stored: Notification,
  now: number,
): Notification | null {
  const { until, login } = stored;
  if (until !== undefined && until <= now) return null;
  const agent = login && listAgents(agents, home, env).find((each) => loginOf(each, env).id === login.id);
  if (!agent) return stored;
  const { stamp, signIn } = loginOf(agent, env);
  if (stamp() !== login.stamp) return null;
  const text = describeCandidate({
    agent: agent.name,
    signIn,
    admission: { kind: "ask", why: "signed_out", fix: login.fix },
  });
  return { ...stored, title: `${agent.name} is signed out`, text };
}

export function eventOf(
  { home }: Context,
  settings: Settings,
  { id, at }: { id: string; at: number },
  { until, login: _, ...said }: Notification,
): NotifyEvent {
  const clock = { timeZone: settings.timeZone, weekday: "long", hour: "2-digit", minute: "2-digit" } as const;
  const nextTry = until !== undefined && `Next try: ${new Date(until).toLocaleString("en-GB", clock)}.`;
  return {
    id,
    at: new Date(at).toISOString(),
    assistant: assistantName(home),
    ...said,
    title: stripControl(said.title).replace(/\s+/g, " "),
    text: paragraphs(stripControl(said.text), nextTry),
    until: until === undefined ? null : new Date(until).toISOString(),
  };
}

const LONGEST_HEADLINE = 200;
const GAP = " […] ";

export function headlineOf({ assistant, title }: NotifyEvent): string {
  return shorten(`${assistant}: ${title}`, LONGEST_HEADLINE);
}

/** Cuts out the middle, since a question ends with what it asks, until `sizeOf` the text is at most `most`. */
export function shorten(text: string, most: number, sizeOf = (part: string): number => part.length): string {
  if (sizeOf(text) <= most) return text;
  const characters = [...text];
  for (let kept = Math.min(characters.length, most); kept > 0; kept = Math.floor(kept * 0.95)) {
    const head = Math.ceil(kept * 0.6);
    const cut = [...characters.slice(0, head), GAP, ...characters.slice(characters.length - kept + head)].join("");
    if (sizeOf(cut) <= most) return cut;
  }
  return "";
}
