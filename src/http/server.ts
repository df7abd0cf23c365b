// Listens for the workspace and its API.

import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import { getRequestListener } from "@hono/node-server";
import type { LongRunning } from "../app/process/long-running.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { buildApp } from "./app.ts";
import { Guard } from "./guard.ts";
import { loadToken } from "./token.ts";

export interface Serving {
  /** 0 takes a free one. */
  port: number;
  host: string;
  allowHost?: string[];
}

/** Resolves once it listens, which it does until the runtime's `stop` aborts. */
export async function serveWorkspace(runtime: LongRunning, serving: Serving): Promise<{ url: string; token: string }> {
  const { context, stop } = runtime;
  const token = loadToken(context.home);
  const everywhere = serving.host === "0.0.0.0" || serving.host === "::";
  const own = everywhere
    ? Object.values(networkInterfaces()).flatMap((all) => (all ?? []).map(({ address }) => address))
    : [serving.host];
  const guard = new Guard(token, [...own.map(inUrl), ...(serving.allowHost ?? [])]);
  const app = buildApp(runtime, guard);

  const server = createServer(getRequestListener(app.fetch));
  await once(server.listen(serving.port, serving.host), "listening").catch((error: unknown) => {
    throw new Failure(
      "LISTEN_FAILED",
      `Could not listen on ${serving.host}:${serving.port} (${messageOf(error)}). Choose another with --port.`,
    );
  });
  const url = `http://${everywhere ? "127.0.0.1" : inUrl(serving.host)}:${(server.address() as AddressInfo).port}`;
  const close = (): void => server.close().closeAllConnections();
  if (stop.aborted)
    close(); // the signal came while it was starting
  else stop.addEventListener("abort", close);
  return { url, token };
}

function inUrl(address: string): string {
  return isIPv6(address) ? `[${address}]` : address;
}
