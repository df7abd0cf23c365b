// Serves the workspace, with a worker beside it, until it is told to stop.

import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { networkInterfaces } from "node:os";
import { getRequestListener } from "@hono/node-server";
import type { Context } from "../app/context.ts";
import { reloadingHost } from "../app/host.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { serveDiscord } from "../discord/start.ts";
import { keepDelivering } from "../notify/deliver.ts";
import { keepPersonaApplied } from "../persona/keep.ts";
import { Pulse } from "../store/pulse.ts";
import type { Store } from "../store/store.ts";
import { StandingWorker } from "../worker/standing.ts";
import { buildApp } from "./app.ts";
import { Guard, loadToken } from "./guard.ts";

export interface Serving {
  /** 0 takes a free one. */
  port: number;
  host: string;
  allowHost: string[];
  stop: AbortSignal;
  notice(text: string): void;
  listening(where: { url: string; token: string }): void;
}

export async function serveWorkspace(context: Context, store: Store, serving: Serving): Promise<void> {
  const failed = new AbortController();
  const stop = AbortSignal.any([serving.stop, failed.signal]);
  const host = reloadingHost(context, store, serving.notice);
  const [pulse, worker] = [new Pulse(), new StandingWorker(host, stop)];
  const token = loadToken(context.home);
  const everywhere = serving.host === "0.0.0.0" || serving.host === "::";
  const own = everywhere
    ? Object.values(networkInterfaces()).flatMap((all) => (all ?? []).map(({ address }) => address))
    : [serving.host];
  const guard = new Guard(token, [...own.map(inUrl), ...serving.allowHost]);
  const resident = { context, store, host, worker, pulse, stop };
  const app = buildApp(resident, guard);

  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(serving.port, serving.host), "listening").catch((error: unknown) => {
    throw new Failure(
      "LISTEN_FAILED",
      `Could not listen on ${serving.host}:${serving.port} (${messageOf(error)}). Choose another with --port.`,
    );
  });
  serving.listening({
    url: `http://${everywhere ? "127.0.0.1" : inUrl(serving.host)}:${(server.address() as AddressInfo).port}`,
    token,
  });
  const close = (): void => server.close().closeAllConnections();
  if (stop.aborted) return close(); // the signal came while it was starting
  stop.addEventListener("abort", close);
  const parts = [
    pulse.run(store.feed, context.home, stop),
    worker.run(pulse),
    keepDelivering({ ...resident, notice: serving.notice }),
    serveDiscord(resident),
    keepPersonaApplied(resident),
  ];
  try {
    await Promise.all(parts);
  } finally {
    failed.abort();
    await Promise.allSettled(parts);
  }
}

function inUrl(address: string): string {
  return isIPv6(address) ? `[${address}]` : address;
}
