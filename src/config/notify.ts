// The part of config.json that says where notifications go.

import * as z from "zod";
import { object, span, string, text, timeZone } from "./values.ts";

const WEBHOOKS = ["webhook", "slack", "discord", "ntfy"] as const;
const TYPES = ["desktop", ...WEBHOOKS, "command"] as const;

export type WebhookType = (typeof WEBHOOKS)[number];

export function isWebAddress(text: string): boolean {
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
}

const target = object({
  type: z
    .enum(TYPES, `one of ${TYPES.join(", ")}`)
    .describe("desktop, a command, or a webhook: plain JSON, or in the format of slack, discord or ntfy."),
  url: string
    .trim()
    .refine(isWebAddress, "an address that starts with https:// or http://")
    .optional()
    .describe("A webhook's address; for ntfy, the topic's. It is a secret."),
  urlEnv: string
    .regex(/^[A-Za-z_]\w*$/, 'the name of a variable, such as "NTFY_URL", without a $')
    .optional()
    .describe("The name of the variable that holds the address, in place of url."),
  command: text.optional().describe("A shell command, which gets the event as JSON on stdin."),
}).superRefine((given, context) => {
  const wrong = (path: string[], message: string): void => context.addIssue({ code: "custom", path, message });
  const webhook = WEBHOOKS.some((type) => type === given.type);
  const takes = { url: webhook, urlEnv: webhook, command: given.type === "command" };
  for (const key of ["url", "urlEnv", "command"] as const) {
    if (given[key] !== undefined && !takes[key])
      wrong([], `an object without "${key}", which a ${given.type} target does not take`);
  }
  if (takes.command && given.command === undefined) wrong(["command"], "a shell command in double quotes");
  if (webhook && (given.url === undefined) === (given.urlEnv === undefined))
    wrong([], 'an object with either "url" or "urlEnv"');
});

export const notify = object({
  targets: z
    .record(string, target, "an object in braces, with a name for each target")
    .default(() => ({}))
    .describe("Where notifications go, by names of your choice. Each gets every notification."),
  quiet: span.optional().describe('Hours in which notifications are held, such as "22:00-07:00".'),
  timeZone: timeZone.optional().describe("The zone of the quiet hours. Default: this machine's."),
});

export type TargetConfig = z.infer<typeof target>;
