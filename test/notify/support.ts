// A webhook on loopback, programs that record how they were called, and a world whose owner asks a question.

import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { until, world } from "../support/world.ts";

export const SECRET = "T0/B0/hunter2hunter2";

/** `answer` gets the request's number, and gives a status, `[status, headers]`, or null to never answer. */
export async function webhook(answer = (_n) => 200) {
  const hook = {
    answer,
    url: "",
    requests: [],
    /** The JSON of each request that was answered with success. */
    taken: () => hook.requests.filter(({ status }) => status === 200).map(({ body }) => JSON.parse(body)),
    kinds: () => hook.taken().map(({ kind }) => kind),
    took: (count) => until(() => hook.taken().length >= count),
  };
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const seen = { method: request.method, url: request.url, headers: request.headers, body, at: Date.now() };
    hook.requests.push(seen);
    const [status, headers] = [await hook.answer(hook.requests.length)].flat();
    Object.assign(seen, { status });
    // Some servers repeat the address in their error page.
    if (status) response.writeHead(status, headers).end(`${request.url}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  hook.url = `http://127.0.0.1:${server.address().port}/${SECRET}`;
  return hook;
}

export const to = (hook, type = "webhook") => ({ type, url: hook.url });

export const asksOnce = (t) => (t.n === 1 ? t.report("blocked", "Which port?") : t.write("hello.txt"));

export function notifyWorld(notify, more = {}) {
  return world({ roles: { reviewer: null }, owner: asksOnce, config: { notify }, ...more });
}

/** Puts a program first on the world's PATH. Gives the function that lists the arguments of its calls. */
export function standIn(w, name, then = "") {
  const bin = join(w.root, "stand-ins");
  mkdirSync(bin, { recursive: true });
  const record = `require("fs").appendFileSync(process.env.CONTROL + "/${name}", JSON.stringify(process.argv.slice(2)) + "\\n");`;
  writeFileSync(join(bin, name), `#!/usr/bin/env node\n${record}\n${then}`, { mode: 0o755 });
  w.env.PATH = `${bin}:${w.env.PATH}`;
  return () => w.lines(name).map((line) => JSON.parse(line));
}

export const allEnded = (w) => until(() => w.processes().length === 0);

/** Writes the config again as it is, which makes a deliverer look at once. */
export function nudge(w) {
  const path = join(w.home, "config.json");
  writeFileSync(path, readFileSync(path));
}
