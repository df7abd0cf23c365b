// Asks Hermes's gateway, over its socket, whether it is idle.

import { randomUUID } from "node:crypto";
import { connect } from "node:net";
import { join, resolve } from "node:path";
import { readBytes } from "../harness/disk.ts";
import { countdown } from "../system/time-limits.ts";
import { activeWorkQuestion, gatewayBusy } from "./rules/services.ts";

const LONGEST_ANSWER = 2 ** 20;

export interface GatewayAnswer {
  listening: boolean;
  /** Why it may not be restarted. Null only if it says that it is idle. */
  busy: string | null;
}

export function askGateway(folder: string, seconds: number): Promise<GatewayAnswer> {
  // A socket's path can be only about 100 bytes long, so a deep home has a file that names it.
  const named = readBytes(join(folder, "gateway.sock.path"))?.toString().trim();
  const path = resolve(folder, named || "gateway.sock");
  const id = randomUUID();
  return new Promise((settle) => {
    const socket = connect({ path }).setEncoding("utf8");
    const limit = countdown(seconds, () => end(`it gave no answer in ${seconds} s`));
    const end = (busy: string | null, listening = true): void => {
      limit.stop();
      socket.destroy();
      settle({ listening, busy });
    };
    let heard = "";
    const judge = (): void => end(gatewayBusy(heard.split("\n", 1).join(), id));
    socket.on("error", ({ code = "" }: NodeJS.ErrnoException) =>
      end(`${path} does not answer (${code})`, !["ENOENT", "ECONNREFUSED"].includes(code)),
    );
    socket.on("end", judge).on("data", (text: string) => {
      heard += text;
      if (heard.includes("\n") || heard.length > LONGEST_ANSWER) judge();
    });
    socket.write(activeWorkQuestion(id));
  });
}
