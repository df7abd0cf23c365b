// The socket on which a worker serves one session's tools. The agent starts a relay to it, and so needs no store.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, rm, symlink, writeFile } from "node:fs/promises";
import { createServer, type Server, type Socket } from "node:net";
import { basename, dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Program } from "../../agents/presets/preset.ts";
import { clip } from "../../core/words.ts";
import { listIfThere, remove } from "../../system/files.ts";
import { processTable } from "../../system/process-table.ts";
import { type Environment, newMark } from "../../system/processes.ts";
import type { Uses } from "../context.ts";
import { clearRelayLog, loggingTo, readRelayLog } from "./relay-log.ts";
import type { ToolContext, ToolSession } from "./role-tools.ts";

/** The lesser of what Linux and macOS allow, in bytes. */
const LONGEST_ADDRESS = 103;
const LINE_FEED = 10;
const OUTPUT_CHARACTERS = 1000;
/** A process shows no environment for the moment in which it becomes another program. */
const LOOK_AGAIN_MS = 250;

/** An entry of a relay's environment starts with this. */
export const RELAY_VARIABLE = "STEADYHAND_TOOLS=";

export type SocketContext = Uses<"self" | "holder">;

export class ToolSocket {
  readonly path: string;
  /** The one file beside the socket that a relay must be able to write. */
  readonly log: string;
  readonly #context: SocketContext;
  /** Its relays have it, and no other process does. */
  readonly #mark: Environment;
  readonly #server: Server = createServer({ allowHalfOpen: true });
  readonly #relays = new Set<Socket>();
  /** The last relay to end did so without the agent having let go of it. */
  #dropped = false;
  #recorded = false;

  private constructor(context: SocketContext, folder: string) {
    this.path = join(folder, randomBytes(6).toString("hex"));
    this.log = `${this.path}.log`;
    this.#context = context;
    this.#mark = newMark(context.holder);
  }

  /** Makes what a confined program must be given as it starts. Nothing answers until `listen`. */
  static async place(context: SocketContext, folder: string): Promise<ToolSocket> {
    const socket = new ToolSocket(context, folder);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(socket.log, "");
    return socket;
  }

  /** A folder has one session at a time, so what an earlier one left there is removed. */
  async listen(context: ToolContext, session: ToolSession): Promise<void> {
    const folder = dirname(this.path);
    for (const name of await listIfThere(folder)) if (name !== basename(this.log)) await remove(join(folder, name));
    this.#server.on("connection", (relay) => this.#serve(relay, context, session));
    await listen(this.#server, this.path);
  }

  /** What the agent is to start as its MCP server. */
  get relay(): Program & { env: Environment } {
    const { command, args } = this.#context.self;
    const env = { ...this.#mark, STEADYHAND_TOOLS: this.path };
    return { ...loggingTo(this.log, { command, args: [...args, "tools"] }), env };
  }

  /** Asked at the end of each turn, and gives the end of a sentence. Null if a call was recorded, or could have been. */
  async takeProblem(): Promise<string | null> {
    const recorded = this.#recorded;
    this.#recorded = false;
    if (recorded) return null;
    const { command, args } = this.#context.self;
    const missing = [this.path, command, ...args].find((path) => !existsSync(path));
    if (missing) return `${missing} is gone.`;
    const neverConnected = await this.#diedBeforeConnecting();
    if (this.#relays.size > 0 || !(neverConnected || this.#dropped)) return null;
    const what = neverConnected ? "it ended before it had connected." : "its process was ended.";
    const { output } = await readRelayLog(this.log);
    return output ? `${what} Its output:\n${clip(output, OUTPUT_CHARACTERS)}` : what;
  }

  /** Not so of a relay that is still starting, or that the agent never started. */
  async #diedBeforeConnecting(): Promise<boolean> {
    const mark = Object.entries(this.#mark).flat().join("=");
    const seemsDead = async (): Promise<boolean> =>
      (await readRelayLog(this.log)).wasStarted && processTable.withVariable(mark).length === 0;
    return (await seemsDead()) && sleep(LOOK_AGAIN_MS).then(seemsDead);
  }

  async close(): Promise<void> {
    this.#server.close();
    for (const relay of this.#relays) relay.destroy();
    await Promise.all([this.path, this.log].map((path) => rm(path, { force: true })));
  }

  #serve(relay: Socket, context: ToolContext, session: ToolSession): void {
    this.#relays.add(relay);
    clearRelayLog(this.log);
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
      .then(({ serveRoleTools }) => serveRoleTools(context, session, { input, output: relay }, onRecorded))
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
