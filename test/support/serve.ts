// `steadyhand serve` in a world, and a client of its API.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { until } from "./world.ts";

/** Adds two agents for chats: `chat` can be steered and resumed, and `plain` cannot. */
export function withChatAgents(w, more = {}) {
  const args = [fileURLToPath(new URL("chat-agent.mjs", import.meta.url)), w.control];
  const command = process.execPath;
  const own = { chat: { command, args: [...args, "steers"] }, plain: { command, args } };
  w.configure({ ...more, agents: { ...own, ...more.agents } });
  return w;
}

/** Give the `port` of an earlier one to restart it. */
export async function serve(w, { port = 0, args = [] } = {}) {
  const started = w.start(["serve", "--json", "--port", String(port), ...args]);
  await until(() => started.seen.stdout.includes("\n") || started.child.exitCode !== null);
  const { url, tokenFile, error } = JSON.parse(started.seen.stdout || "{}");
  if (!url) throw new Error(`serve did not start: ${error?.message ?? started.seen.stderr}`);
  const token = readFileSync(tokenFile, "utf8");
  const headers = { authorization: `Bearer ${token}` };

  async function request(method, path, body) {
    const response = await fetch(`${url}/api${path}`, { method, headers, body: body && JSON.stringify(body) });
    return { status: response.status, json: await response.json() };
  }
  const get = async (path) => (await request("GET", path)).json;

  return {
    ...started,
    url,
    port: Number(new URL(url).port),
    token,
    headers,
    request,
    get,
    post: (path, body) => request("POST", path, body),
    /** The first answer of a route that satisfies `matches`. */
    when: (path, matches) => until(() => get(path).then((json) => matches(json) && json)),
    async stop(signal = "SIGTERM") {
      started.child.kill(signal);
      return started.result;
    },
    /** Opens the event stream. `seen` grows as events arrive, each with its `eventId`. */
    async events(lastId) {
      const closed = new AbortController();
      const response = await fetch(`${url}/api/events`, {
        headers: { ...headers, ...(lastId && { "last-event-id": lastId }) },
        signal: closed.signal,
      });
      const seen = [];
      (async () => {
        let rest = "";
        for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
          const messages = (rest + text).split("\n\n");
          rest = messages.pop();
          for (const message of messages) {
            const [data, id] = [/^data: (.*)/m, /^id: (.*)/m].map((field) => field.exec(message)?.[1]);
            if (data) seen.push({ ...JSON.parse(data), eventId: id });
          }
        }
      })().catch(() => {});
      return { seen, close: () => closed.abort() };
    },
  };
}
