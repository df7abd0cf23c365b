// A world whose config points at a Discord on loopback.

import { onTestFailed } from "vitest";
import { serve } from "../support/serve.ts";
import { until, world } from "../support/world.ts";
import { CHANNEL, discord, TOKEN, USER } from "./server.ts";

export const POST = "POST /channels/:/messages";
export const EDIT = "PATCH /channels/:/messages/:";

/** An owner that is blocked until the user answers. */
export const asksFirst = (t) => (t.n === 1 ? t.report("blocked", "Which greeting?") : t.write("hello.txt"));

export const saying = (words) => ({ when: ({ body }) => body.content?.includes(words) });

/** The token's variable has a name that does not give it away as a secret. */
export async function discordWorld({ discord: settings, config, env, ...rest } = {}) {
  const d = await discord();
  const w = world({ ...rest, env: { BUTLER: TOKEN, ...env } });
  const configure = (more) =>
    w.configure({
      ...config,
      discord: { tokenEnv: "BUTLER", channel: CHANNEL, users: [USER], apiUrl: d.apiUrl, ...settings, ...more },
    });
  configure();
  const started = [];
  const { start: startCli } = w;
  w.start = (...args) => started[started.push(startCli(...args)) - 1];
  // A wait that never ends says nothing by itself.
  onTestFailed(() => {
    const said = d.messages.map(({ channel_id, content }) => `${channel_id} ${JSON.stringify(content.slice(0, 200))}`);
    console.error([...started.map(({ seen }) => seen.stderr.slice(-2000)), ...said.slice(-40)].join("\n"));
  });

  /** Resolves once its door is open. */
  async function start() {
    const before = d.requests.length;
    const api = await serve(w);
    await until(() => d.requests.slice(before).some(({ route }) => route === "GET /channels/:/messages"));
    return api;
  }
  return { d, w, configure, start };
}

export function logs(api, words) {
  return until(() => api.seen.stderr.includes(words));
}

/** Everything that was sent more than once. */
export function repeats(d) {
  const all = d.said().map(({ channel_id, content }) => `${channel_id} ${content}`);
  return all.filter((text, index) => all.indexOf(text) !== index);
}

export function pings(d) {
  return d.said().flatMap((message) => message.pings);
}
