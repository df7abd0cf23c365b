// Carries JSON-RPC between an agent's pipes and the ACP SDK, and keeps from the SDK all that it would complain about
// on our terminal: stray output, answers to nothing, and notifications outside its schema.

import * as acp from "@agentclientprotocol/sdk";
import type { Supervised } from "../system/processes.ts";
import { at, textAt } from "./json.ts";

/** The parameters of our `initialize`. We offer an agent no files and no terminal: it uses its own. */
export const HELLO = { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} };

/** How long the last words of a program that has exited may take to arrive. */
const DRAIN_MS = 250;

/** Notifications go straight to `notified`, whole. The stream ends when the program closes its output or exits. */
export function wire(program: Supervised, notified: (method: string, params: unknown) => void): acp.Stream {
  const unanswered = new Set<unknown>();
  // The SDK answers each line that is not JSON with an error. An agent that printed a banner is not waiting for one.
  const incoming = acp.ndJsonStream(new WritableStream(), output(program)).readable;
  return {
    writable: new WritableStream({
      write(message: acp.AnyMessage): void {
        if ("method" in message && "id" in message) unanswered.add(message.id);
        program.child.stdin.write(`${JSON.stringify(message)}\n`);
      },
    }),
    readable: incoming.pipeThrough(
      new TransformStream({
        transform(message: acp.AnyMessage, toSdk: TransformStreamDefaultController<acp.AnyMessage>): void {
          if (message.jsonrpc !== "2.0") return;
          const method = textAt(message, "method");
          if (method !== null && !("id" in message)) notified(method, at(message, "params"));
          else if (method !== null || unanswered.delete(at(message, "id"))) toSdk.enqueue(message);
        },
      }),
    ),
  };
}

function output({ child, exited }: Supervised): ReadableStream<Uint8Array> {
  let open = true;
  return new ReadableStream({
    start(stream: ReadableStreamDefaultController<Uint8Array>): void {
      const end = (): void => {
        if (open) stream.close();
        open = false;
      };
      child.stdout.on("data", (chunk: Buffer) => open && stream.enqueue(chunk));
      child.stdout.on("error", end).on("close", end);
      // Something that it started can hold the pipe open for ever.
      void exited.then(() => setTimeout(end, DRAIN_MS).unref());
    },
    cancel(): void {
      open = false;
    },
  });
}
