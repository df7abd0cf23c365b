// A model server on loopback that answers every vendor's agent from one script, and records what it was asked.

import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { claude, opencode } from "./anthropic.ts";
import type { Dialect, HistoryItem } from "./dialect.ts";
import { gemini } from "./gemini.ts";
import { codex } from "./openai.ts";
import { type HttpError, type ModelRequest, type Script, type Step, VENDORS, type Vendor } from "./script.ts";

const DIALECTS: Record<Vendor, Dialect> = { claude, codex, opencode, gemini };

export interface ModelServer {
  /** Each vendor's API is under `${url}/${vendor}`. Asked to be a proxy, it refuses. */
  url: string;
  /** May be replaced at any time. */
  script: Script;
  /** Added to each reply that is not an error. */
  headers: Record<string, string>;
  /** The JSON that other paths answer with, such as an account's usage. */
  pages: Record<string, object>;
  /** The requests of turns, in order. Side calls, such as for a session's title, are answered and left out. */
  requests: ModelRequest[];
  /** The first request that matches, whether it has arrived yet or not. */
  asked(matches: (request: ModelRequest) => boolean): Promise<ModelRequest>;
}

/** It stops when the test ends. */
export async function startModel(script: Script): Promise<ModelServer> {
  const arrivals = new EventEmitter();
  let replies = 0;

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(incoming);
    const [path = ""] = (incoming.url ?? "").split("?");
    const page = model.pages[path];
    if (page) return void response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(page));
    const vendor = VENDORS.find((name) => path.startsWith(`/${name}/`));
    if (!vendor || !DIALECTS[vendor].path.test(path)) return void response.writeHead(404).end("{}");
    const dialect = DIALECTS[vendor];
    const call = dialect.read(JSON.parse(body), path);
    const request = { vendor, model: call.model, body, ...latestTurn(call.history) };
    const reply = (step: Step): void =>
      "status" in step
        ? refuse(response, dialect, step)
        : stream(response, model.headers, dialect.reply(step, `${++replies}`, call.model));
    if (!call.hasTools || /generate a very short title/i.test(request.prompt)) {
      return reply({ say: "A title" });
    }
    model.requests.push(request);
    arrivals.emit("request");
    reply(await model.script(request));
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error) => response.writeHead(400).end(`The script failed: ${error}`));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());

  const model: ModelServer = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    script,
    headers: {},
    pages: {},
    requests: [],
    async asked(matches: (request: ModelRequest) => boolean): Promise<ModelRequest> {
      for (;;) {
        const found = model.requests.find(matches);
        if (found) return found;
        await once(arrivals, "request");
      }
    },
  };
  return model;
}

function latestTurn(history: HistoryItem[]): { prompt: string; results: string[] } {
  const start = history.findLastIndex((item) => item !== "model" && "prompt" in item);
  const turn = history.slice(start).filter((item) => item !== "model");
  return {
    prompt: turn.flatMap((item) => ("prompt" in item ? item.prompt : [])).join(""),
    results: turn.flatMap((item) => ("result" in item ? item.result : [])),
  };
}

function refuse(response: ServerResponse, dialect: Dialect, { status, headers, body }: HttpError): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(body ?? dialect.error(status)));
}

function stream(response: ServerResponse, headers: object, events: object[]): void {
  response.writeHead(200, { "content-type": "text/event-stream", ...headers });
  for (const event of events) {
    response.write(`${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
}
