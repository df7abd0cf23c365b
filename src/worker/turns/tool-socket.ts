// The socket on which a worker serves one session's tools. The agent starts a relay to it, and so needs no store.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, rm, symlink } from "node:fs/promises";
import { createServer, type Server, type Socket } from "node:net";
import { basename, dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import type { Uses } from "../context.ts";
import type { ToolContext, ToolSession } from "./role-tools.ts";

/** The lesser of what Linux and macOS allow, in bytes. */
const LONGEST_ADDRESS = 103;
const LINE_FEED = 10;

export type SocketContext = ToolContext & Uses<"self">;

export class ToolSocket {
  readonly path: string;
  readonly #context: SocketContext;
  readonly #session: ToolSession;
  readonly #server: Server = createServer({ allowHalfOpen: true }, (relay) => this.#serve(relay));
  readonly #relays = new Set<Socket>();
  /** The last relay to end did so without the agent having let go of it. */
  #dropped = false;
  #recorded = false;

  private constructor(context: SocketContext, session: ToolSession, folder: string) {
    this.path = join(folder, randomBytes(6).toString("hex"));
    this.#context = context;
    this.#session = session;
  }

  /** `folder` is for one session at a time. What an earlier one left there is removed. */
  static async open(context: SocketContext, session: ToolSession, folder: string): Promise<ToolSocket> {
    const socket = new ToolSocket(context, session, folder);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await listen(socket.#server, socket.path);
    return socket;
  }

  /** Asked at the end of each turn. Null if a call was recorded in it, or could have been. */
  takeProblem(): string | null {
    const recorded = this.#recorded;
    this.#recorded = false;
    if (recorded) return null;
    const { command, args } = this.#context.self;
    const missing = [this.path, command, ...args].find((path) => !existsSync(path));
    if (missing) return `${missing} is gone`;
    return this.#dropped && this.#relays.size === 0 ? "its process was ended" : null;
  }

  async close(): Promise<void> {
    this.#server.close();
    for (const relay of this.#relays) relay.destroy();
    await rm(this.path, { force: true });
  }

  #serve(relay: Socket): void {
    this.#relays.add(relay);
    /** A relay's last line is an empty one. */
    let tail = Buffer.from([LINE_FEED]);
    const forget = (): void => {
      if (this.#relays.delete(relay)) this.#dropped = tail.length < 2 || tail.some((byte) => byte !== LINE_FEED);
    };
    const input = relay.pipe(new PassThrough());
    relay.on("data", (bytes: Buffer) => {
      tail = Buffer.concat([tail, bytes.subarray(-2)]).subarray(-2);
    });
    relay.on("end", forget).on("close", forget).on("error", forget);
    const onRecorded = (): void => {
      this.#recorded = true;
    };
    import("./role-tools.ts")
      .then(({ serveRoleTools }) => serveRoleTools(this.#context, this.#session, { input, output: relay }, onRecorded))
      .then(
        () => relay.end(),
        () => relay.destroy(),
      );
  }
}

/** A path that is too long for an address is reached through a link that lasts for a moment. */
async function listen(server: Server, path: string): Promise<void> {
  const link = Buffer.byteLength(path) > LONGEST_ADDRESS ? `/tmp/steadyhand-${basename(path)}` : null;
  if (link) await symlink(dirname(path), link);
  try {
    await once(server.listen(link ? join(link, basename(path)) : path).unref(), "listening");
  } finally {
    if (link) await rm(link);
  }
}
