// Runs discord.js, in a thread of its own: it keeps the gateway open, and makes requests within the rate limits.

import { once } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import {
  Client,
  DiscordAPIError,
  Events,
  GatewayDispatchEvents,
  type GatewayDispatchPayload,
  GatewayIntentBits,
  Options,
  PermissionFlagsBits,
} from "discord.js";
import { messageOf } from "../core/errors.ts";
import type { Bot, ClientCommand, Event, Login, Report, RequestFailure } from "./client-protocol.ts";
import { PERMISSIONS, type Permission } from "./faults.ts";

const GUILDS_MS = 2000;
/** discord.js tries a gateway that is down twice a second, for ever. After this long the door's back-off takes over. */
const RECONNECT_MS = 45_000;

const port = parentPort as MessagePort;
const { token, apiUrl, rooms } = workerData as Login;
const report = (what: Report): void => port.postMessage(what);
const tell = (event: Event): void => report({ kind: "event", event });

const client = new Client({
  intents: [GatewayIntentBits.Guilds, GatewayIntentBits.GuildMessages, GatewayIntentBits.MessageContent],
  makeCache: Options.cacheWithLimits({ MessageManager: 0 }),
  waitGuildTimeout: GUILDS_MS,
  rest: apiUrl ? { api: apiUrl.replace(/(\/v\d+)?\/*$/, "") } : {},
});

function troubleOf(error: unknown): RequestFailure {
  const message = messageOf(error) || String((error as { code?: unknown }).code);
  if (error instanceof DiscordAPIError) return { status: error.status, code: Number(error.code), message };
  return { status: (error as { code?: unknown }).code === "TokenInvalid" ? 401 : null, code: 0, message };
}

function describeBot({ user, application, guilds, channels }: Client<true>): Bot {
  const missing = (room: string): Permission[] => {
    const channel = channels.cache.get(room);
    const granted = channel && !channel.isDMBased() ? channel.permissionsFor(user) : null;
    return (Object.keys(PERMISSIONS) as Permission[]).filter(
      (name) => granted?.has(PermissionFlagsBits[name]) === false,
    );
  };
  return {
    id: user.id,
    name: user.username,
    application: application.id ?? user.id,
    roles: [...guilds.cache.values()].flatMap(({ roles }) => roles.botRoleFor(user)?.id ?? []),
    lacks: Object.fromEntries(rooms.map((room) => [room, missing(room)])),
  };
}

let patience: NodeJS.Timeout | undefined;
function awaitGateway(): void {
  patience ??= setTimeout(
    () => report({ kind: "trouble", id: null, trouble: troubleOf(new Error("its gateway does not answer")) }),
    RECONNECT_MS,
  );
}

client.on(Events.Raw, ({ t, d }: GatewayDispatchPayload) => {
  if (t === GatewayDispatchEvents.Ready || t === GatewayDispatchEvents.Resumed) {
    clearTimeout(patience);
    patience = undefined;
    tell({ kind: "connected" });
  } else if (t === GatewayDispatchEvents.MessageCreate) tell({ kind: "message", message: d });
  else if (t === GatewayDispatchEvents.InteractionCreate) tell({ kind: "interaction", interaction: d });
  else if (t === GatewayDispatchEvents.MessageDelete) tell({ kind: "deleted", channel: d.channel_id, message: d.id });
  else if (t === GatewayDispatchEvents.MessageDeleteBulk)
    for (const message of d.ids) tell({ kind: "deleted", channel: d.channel_id, message });
  else if (t === GatewayDispatchEvents.ThreadDelete) tell({ kind: "deleted", channel: d.id, message: null });
});
client.on(Events.ShardReconnecting, awaitGateway);
client.on(Events.ShardDisconnect, ({ code }) => report({ kind: "closed", code }));

port.on("message", (order: ClientCommand) => {
  if (order === "close") return void client.destroy().finally(() => process.exit());
  const { id } = order;
  const { method, route, body, query, file, auth } = order.request;
  const files = file && [{ name: file.name, data: file.text, contentType: "text/markdown; charset=utf-8" }];
  client.rest[method](route, { body, query: new URLSearchParams(query), files, auth }).then(
    (value) => report({ kind: "answer", id, value }),
    (error: unknown) => report({ kind: "trouble", id, trouble: troubleOf(error) }),
  );
});

awaitGateway();
Promise.all([once(client, Events.ClientReady), client.login(token)])
  .then(([[ready]]) => report({ kind: "ready", bot: describeBot(ready) }))
  .catch((error: unknown) => report({ kind: "trouble", id: null, trouble: troubleOf(error) }));
