// Posts an event to a webhook, in the format of its service. No error holds any part of the address.

import { STATUS_CODES } from "node:http";
import { unescape as percentDecode } from "node:querystring";
import type { WebhookType } from "../config/notify.ts";
import { code, paragraphs } from "../core/words.ts";
import { VERSION } from "../system/self.ts";
import { headlineOf, type NotifyEvent, shorten } from "./event.ts";
import type { DeliveryFailure } from "./rules/retries.ts";

interface Post {
  body: string;
  headers: Record<string, string>;
  query?: Record<string, string>;
}

const SUPPRESS_EMBEDS = 1 << 2;
/** Answers that are about the message, not about the address or the server. */
const BAD_MESSAGE = [400, 413, 422];

const json = (body: object): Post => ({ body: JSON.stringify(body), headers: { "content-type": "application/json" } });

/** The headline and the command are always whole. */
function fitted(
  event: NotifyEvent,
  most: number,
  sizeOf: (text: string) => number,
  wrap: (text: string) => string,
): string {
  return wrap(shorten(event.text, most, (text) => sizeOf(wrap(text))));
}

function chatText(event: NotifyEvent, bold: string, most: number, defuse = (text: string): string => text): string {
  const wrap = (text: string): string =>
    defuse(paragraphs(`${bold}${headlineOf(event)}${bold}`, text, event.command && code(event.command)));
  return fitted(event, most, (text) => text.length, wrap);
}

export function escapeMarkup(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Every mention is in angle brackets, but for the bare words that some servers with Slack's format also obey. */
function defuseForSlack(text: string): string {
  return escapeMarkup(text).replace(/@(?=(here|channel|everyone|all)\b)/gi, "@\u200b");
}

const FORMATS: Record<WebhookType, (event: NotifyEvent) => Post> = {
  webhook: json,
  slack: (event) =>
    json({
      text: chatText(event, "*", 4000, defuseForSlack),
      link_names: false,
      unfurl_links: false,
      unfurl_media: false,
    }),
  discord: (event) => ({
    ...json({ content: chatText(event, "**", 2000), allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS }),
    // Without it, Discord answers before it has kept the message.
    query: { wait: "true" },
  }),
  ntfy: (event) => ({
    // From 4,096 bytes on, it would arrive as a file.
    body: fitted(event, 4000, Buffer.byteLength, (text) => paragraphs(text, event.command)),
    headers: {
      "content-type": "text/plain; charset=utf-8",
      "x-title": `=?UTF-8?B?${Buffer.from(headlineOf(event)).toString("base64")}?=`,
      "x-priority": ["question", "login", "paused"].includes(event.kind) ? "high" : "default",
    },
  }),
};

/** Null once the server has taken it. */
export async function post(
  type: WebhookType,
  address: string,
  event: NotifyEvent,
  signal: AbortSignal,
): Promise<DeliveryFailure | null> {
  const { body, headers, query = {} } = FORMATS[type](event);
  try {
    const url = new URL(address);
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    if (url.username || url.password) {
      headers.authorization = `Basic ${Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString("base64")}`;
      url.username = url.password = "";
    }
    headers["user-agent"] = `steadyhand/${VERSION}`;
    // A redirect that is followed turns into a GET, whose success would deliver nothing.
    const response = await fetch(url, { method: "POST", body, headers, signal, redirect: "manual" });
    await response.body?.cancel().catch(() => {});
    return response.ok ? null : failureOf(response);
  } catch (error) {
    const reason = String(((error as Error).cause as NodeJS.ErrnoException | undefined)?.code);
    return { error: `it could not be reached${/^[A-Z][A-Z\d_]+$/.test(reason) ? ` (${reason})` : ""}` };
  }
}

function failureOf({ status, headers }: Response): DeliveryFailure {
  const after = headers.get("retry-after") ?? "";
  return {
    error: `it answered ${[status, STATUS_CODES[status]].join(" ").trim()}`,
    refused: BAD_MESSAGE.includes(status),
    waitMs: (/^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now()) || 0,
  };
}
