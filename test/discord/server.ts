// A Discord on loopback, with one server, two channels and one bot. It keeps to Discord's documentation
// (github.com/discord/discord-api-docs: messages, threads, rate limits, status codes), and lets a test be the user.

import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { until } from "../support/world.ts";
import { gateway } from "./gateway.ts";
import {
  checkCommands,
  checkFlags,
  checkMessage,
  checkPage,
  checkThread,
  pingsOf,
  Refused,
  rateLimiter,
} from "./limits.ts";

export const TOKEN = "Qm90.dummy.a-token-for-the-local-server";
export const [GUILD, CHANNEL, ROOM, BOT, BOT_ROLE, USER, STRANGER] = [1, 2, 3, 4, 5, 6, 7].map(
  (n) => `10000000000000000${n}`,
);

const BITS = { view: 10n, send: 11n, attach: 15n, history: 16n, threads: 35n, sendInThreads: 38n, pin: 51n };
const NONCE_MS = 120_000;
const RESPONSE_MS = 3000;
const userOf = (id, bot = id === BOT) => ({ id, username: id === BOT ? "steady" : "someone", discriminator: "0", bot });

export async function discord() {
  const channels = new Map([CHANNEL, ROOM].map((id) => [id, { id, type: 0, guild_id: GUILD, name: id }]));
  const [nonces, files, interactions] = [new Map(), new Map(), new Map()];
  const limit = rateLimiter();
  const traps = [];
  let last = 0n;
  const snowflake = () => {
    const now = BigInt(Date.now() - 1_420_070_400_000) << 22n;
    last = now > last ? now : last + 1n;
    return String(last);
  };

  const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `127.0.0.1:${server.address().port}`;
  const d = {
    apiUrl: `http://${origin}/api`,
    gatewayUrl: `ws://${origin}`,
    token: TOKEN,
    contentIntent: true,
    /** Names of BITS. */
    denied: new Set(),
    /** Oldest first, the deleted ones too. */
    messages: [],
    /** Each with its `route`, `body` and `status`. */
    requests: [],
    commands: [],
    ready: () => ({
      user: userOf(BOT),
      application: { id: BOT, flags: 0 },
      guilds: [{ id: GUILD, unavailable: true }],
    }),
    guild() {
      const granted = Object.entries(BITS).reduce(
        (all, [name, bit]) => (d.denied.has(name) ? all : all | (1n << bit)),
        0n,
      );
      return {
        id: GUILD,
        name: "Test",
        owner_id: USER,
        roles: [
          { id: GUILD, name: "@everyone", permissions: "0" },
          { id: BOT_ROLE, name: "steady", permissions: String(granted), managed: true, tags: { bot_id: BOT } },
        ],
        members: [{ user: userOf(BOT), roles: [BOT_ROLE] }],
        channels: [CHANNEL, ROOM].map((id) => ({ ...channels.get(id), permission_overwrites: [] })),
        threads: d.threads().filter((thread) => !thread.thread_metadata.archived),
      };
    },
    threads: () => [...channels.values()].filter(({ type }) => type === 11),
  };
  const line = gateway(server, d);
  onTestFinished(() => {
    line.drop();
    server.close().closeAllConnections();
  });

  function need(permission) {
    if (d.denied.has(permission)) throw new Refused(403, 50013, "Missing Permissions");
  }
  function channelOf(id) {
    if (!channels.has(id)) throw new Refused(404, 10003, "Unknown Channel");
    if (d.denied.has("view")) throw new Refused(403, 50001, "Missing Access");
    return channels.get(id);
  }
  function messageOf(channel, id) {
    const message = d.messages.find(
      (each) => each.id === id && each.channel_id === channelOf(channel).id && !each.deleted,
    );
    if (!message) throw new Refused(404, 10008, "Unknown Message");
    return message;
  }
  const shown = ({ pings: _, edits: __, nonce: ___, ...message }) => message;
  function add(channel, author, { content = "", components = [], nonce, ...more }, attached = [], pings = []) {
    const { thread_metadata: thread } = channels.get(channel);
    if (thread) thread.archived = false;
    const attachments = attached.map(({ name, text }) => {
      const id = snowflake();
      files.set(id, text);
      return { id, filename: name, size: Buffer.byteLength(text), url: `http://${origin}/attachments/${id}` };
    });
    const stamp = {
      id: snowflake(),
      type: 0,
      channel_id: channel,
      guild_id: GUILD,
      timestamp: new Date().toISOString(),
    };
    const message = { ...stamp, author, content: content.trim(), components, attachments, mentions: [], ...more };
    d.messages.push(Object.assign(message, { pings, edits: [], nonce }));
    line.dispatch("MESSAGE_CREATE", { ...shown(message), nonce });
    return message;
  }
  function interactionOf(token) {
    const interaction = interactions.get(token);
    if (!interaction || (!interaction.type && Date.now() - interaction.at > RESPONSE_MS)) {
      throw new Refused(404, 10062, "Unknown interaction");
    }
    return interaction;
  }

  const routes = {
    "GET /gateway/bot": () => ({
      url: d.gatewayUrl,
      shards: 1,
      session_start_limit: { total: 1000, remaining: 1000 - line.identified(), reset_after: 1000, max_concurrency: 1 },
    }),
    "PUT /applications/:/commands"({ body }) {
      checkCommands(body);
      d.commands = body;
      return body;
    },
    "GET /channels/:/messages"({ query }, id) {
      channelOf(id);
      checkPage(query);
      const all = d.denied.has("history") ? [] : d.messages.filter((each) => each.channel_id === id && !each.deleted);
      const size = Number(query.limit ?? 50);
      const page = query.after
        ? all.filter((each) => BigInt(each.id) > BigInt(query.after)).slice(0, size)
        : all.slice(-size);
      return page.reverse().map(shown);
    },
    "POST /channels/:/messages"({ body, files: attached }, id) {
      const { thread_metadata: thread } = channelOf(id);
      need(thread ? "sendInThreads" : "send");
      if (attached.length > 0) need("attach");
      if (thread?.locked) throw new Refused(403, 160005, "Thread is locked");
      checkMessage(body, attached);
      checkFlags(body);
      const earlier = body.enforce_nonce && nonces.get(body.nonce);
      if (earlier && Date.now() - Date.parse(earlier.timestamp) < NONCE_MS) return shown(earlier);
      const { content, components, nonce } = body;
      const message = add(id, userOf(BOT), { content, components, nonce }, attached, pingsOf(body));
      if (nonce) nonces.set(nonce, message);
      return shown(message);
    },
    "PATCH /channels/:/messages/:"({ body }, channel, id) {
      const { thread_metadata: thread } = channelOf(channel);
      const message = messageOf(channel, id);
      if (message.author.id !== BOT) throw new Refused(403, 50005, "Cannot edit a message authored by another user");
      if (thread?.archived) throw new Refused(400, 50083, "Thread is archived");
      if (thread?.locked) throw new Refused(403, 160005, "Thread is locked");
      checkMessage(body);
      message.content = body.content?.trim() ?? message.content;
      message.components = body.components ?? message.components;
      message.pings.push(...pingsOf(body));
      message.edits.push(Date.now());
      return shown(message);
    },
    "POST /channels/:/messages/:/threads"({ body }, channel, id) {
      const message = messageOf(channel, id);
      need("threads");
      checkThread(body);
      if (message.hadThread) throw new Refused(400, 160004, "A thread has already been created for this message");
      message.hadThread = true;
      const thread_metadata = { archived: false, locked: false, auto_archive_duration: body.auto_archive_duration };
      channels.set(id, {
        id,
        type: 11,
        guild_id: GUILD,
        parent_id: channel,
        owner_id: BOT,
        name: body.name,
        thread_metadata,
      });
      line.dispatch("THREAD_CREATE", channels.get(id));
      add(id, userOf(BOT), { type: 21 });
      return channels.get(id);
    },
    "PATCH /channels/:"({ body }, id) {
      const thread = channelOf(id);
      if (thread.thread_metadata.locked) throw new Refused(403, 50013, "Missing Permissions");
      thread.thread_metadata.archived = body.archived;
      return thread;
    },
    "PUT /channels/:/messages/pins/:"(_, channel, id) {
      const message = messageOf(channel, id);
      need("pin");
      message.pinned = true;
      add(channel, userOf(BOT), { type: 6 });
    },
    "POST /interactions/:/:/callback"({ body }, _, token) {
      const interaction = interactionOf(token);
      if (interaction.type) throw new Refused(400, 40060, "Interaction has already been acknowledged");
      checkMessage(body.data);
      checkFlags(body.data, { toInteraction: true });
      Object.assign(interaction, { type: body.type, content: body.data.content });
    },
    "PATCH /webhooks/:/:/messages/@original"({ body }, _, token) {
      checkMessage(body);
      interactionOf(token).content = body.content;
      return { id: snowflake(), content: body.content };
    },
  };

  async function read(request) {
    const bytes = await buffer(request);
    const type = request.headers["content-type"] ?? "";
    if (!type.startsWith("multipart/")) return { body: bytes.length > 0 ? JSON.parse(bytes) : {}, files: [] };
    const form = await new Response(bytes, { headers: { "content-type": type } }).formData();
    const file = form.get("files[0]");
    return { body: JSON.parse(form.get("payload_json")), files: [{ name: file.name, text: await file.text() }] };
  }

  async function answer(request, response) {
    const url = new URL(request.url, d.apiUrl);
    if (url.pathname.startsWith("/attachments/")) return response.end(files.get(url.pathname.split("/")[2]));
    const asked = `${request.method} ${decodeURIComponent(url.pathname).replace(/^\/api\/v10/, "")}`;
    const match = (pattern) => new RegExp(`^${pattern.replaceAll(":", "([\\w-]+)")}$`).exec(asked);
    const route = Object.keys(routes).find(match);
    const ids = route ? match(route).slice(1) : [];
    const seen = { route, ids, query: Object.fromEntries(url.searchParams), ...(await read(request)) };
    d.requests.push(seen);
    const ownToken = /^\w+ \/(interactions|webhooks)/.test(asked);
    const { wait, headers = {} } = ownToken ? {} : limit(Buffer.from(route ?? "").toString("hex"), ids[0]);
    const reply = (status, json, more) => {
      seen.status = status;
      response.writeHead(status, { ...headers, ...more, ...(json && { "content-type": "application/json" }) });
      response.end(json && JSON.stringify(json));
    };
    const slowDown = (seconds) =>
      reply(
        429,
        { message: "You are being rate limited.", retry_after: seconds, global: "x-ratelimit-global" in headers },
        { "retry-after": Math.ceil(seconds) },
      );
    if (!ownToken && request.headers.authorization !== `Bot ${d.token}`)
      return reply(401, { code: 0, message: "401: Unauthorized" });
    if (!route) return reply(404, { code: 0, message: "404: Not Found" });
    if (wait !== undefined) return slowDown(wait);

    const trap = traps.find((each) => each.route === route && each.left > 0 && each.when(seen));
    if (trap) trap.left--;
    try {
      if (trap?.rateLimit) return slowDown(trap.rateLimit);
      if (trap?.refuse) throw new Refused(...trap.refuse);
      if (trap?.before) await trap.before();
      const json = routes[route](seen, ...ids);
      if (trap?.after) await trap.after(response);
      reply(json ? 200 : 204, json);
    } catch (error) {
      reply(error.status ?? 500, { code: error.code ?? 0, message: error.message });
    }
  }

  async function interact(channel, type, data, user, more) {
    const [id, interaction] = [snowflake(), { at: Date.now() }];
    interactions.set(`token-${id}`, interaction);
    line.dispatch("INTERACTION_CREATE", {
      ...{ id, type, data, token: `token-${id}`, version: 1, application_id: BOT, guild_id: GUILD, ...more },
      ...{ channel_id: channel, channel: channels.get(channel), entitlements: [], authorizing_integration_owners: {} },
      member: { user: userOf(user), roles: [], permissions: "0" },
    });
    return until(() => interaction.content);
  }

  const said = (channel) =>
    d.messages.filter((each) => each.author.id === BOT && each.type === 0 && (!channel || each.channel_id === channel));
  const matching = (words, channel) =>
    said(channel).filter(({ content, deleted }) => !deleted && content.includes(words));

  return Object.assign(d, {
    line,
    said,
    matching,
    /** The first of the bot's messages that has these words, once there is one. */
    sees: (words, channel) => until(() => matching(words, channel)[0]),
    fileOf: (message) => files.get(message.attachments[0].id),
    /** Requests that broke a limit. */
    invalid: () => d.requests.filter(({ status }) => status === 400 || status === 413 || status === 429),
    /** The next `times` requests to a route that satisfy `when` are rate limited or refused, or wait `before` or `after` they take effect. */
    trap(route, { when = () => true, times = 1, ...what }) {
      const trap = { route, when, left: times, ...what };
      traps.push(trap);
      return trap;
    },
    forgetNonces: () => nonces.clear(),

    write: (channel, content, { user = USER, bot, files: attached, replyTo, ...more } = {}) =>
      add(
        channel,
        userOf(user, bot),
        { content, ...(replyTo && { type: 19, message_reference: { message_id: replyTo.id } }), ...more },
        attached,
      ),
    press(message, label, user = USER) {
      const button = message.components[0].components.find((each) => each.label === label);
      const data = { custom_id: button.custom_id, component_type: 2 };
      return interact(message.channel_id, 3, data, user, { message: shown(message) });
    },
    async slash(channel, name, { plan, user = USER } = {}) {
      await until(() => d.commands.some((command) => command.name === name));
      const options = plan && [{ type: 3, name: "plan", value: plan }];
      return interact(channel, 2, { id: BOT, type: 1, name, options }, user);
    },
    remove(message) {
      message.deleted = true;
      line.dispatch("MESSAGE_DELETE", { id: message.id, channel_id: message.channel_id, guild_id: GUILD });
    },
    /** As a moderator's bot clears a channel. */
    purge(channel) {
      const all = d.messages.filter((each) => each.channel_id === channel && !each.deleted);
      for (const message of all) message.deleted = true;
      line.dispatch("MESSAGE_DELETE_BULK", { ids: all.map(({ id }) => id), channel_id: channel, guild_id: GUILD });
    },
    removeThread(id) {
      const thread = channels.get(id);
      channels.delete(id);
      line.dispatch("THREAD_DELETE", thread);
    },
    archive: (id, locked = false) => Object.assign(channels.get(id).thread_metadata, { archived: true, locked }),
  });
}
