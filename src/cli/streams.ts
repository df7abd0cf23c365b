// The process's two outputs. Node takes longer to set up their streams than a quick command takes to do its work, so
// they are set up only when something asks for them.
//
// A reader that has gone is no failure. Commands that only print notice it and stop; a worker carries on.
// Output that is lost in any other way, as to a full disk, must not pass for complete.

import { fstatSync, writeSync } from "node:fs";

/** A pipe, a socket, or a terminal that was closed. */
const READER_GONE = ["EPIPE", "ECONNRESET", "EIO"];

let streamless = false;
let hasErrorStream = false;
let lostOutput: Error | undefined;

function noteFailure(error: NodeJS.ErrnoException): void {
  if (!READER_GONE.includes(error.code ?? "")) lostOutput ??= error;
}

export function watchOutputs(): void {
  streamless = true;
  atFirstUse("stderr", (stream) => {
    hasErrorStream = true;
    stream.on("error", () => {});
  });
  atFirstUse("stdout", (stream) => {
    streamless = false;
    stream.on("error", noteFailure);
  });
  process.on("exit", () => {
    if (!lostOutput) return;
    process.stderr.write(`steadyhand: The output is incomplete (${lostOutput.message}). Send it somewhere else.\n`);
    process.exitCode ||= 1;
  });
}

function atFirstUse(name: "stdout" | "stderr", prepare: (stream: NodeJS.WriteStream) => void): void {
  const original = Object.getOwnPropertyDescriptor(process, name) as PropertyDescriptor;
  Object.defineProperty(process, name, {
    ...original,
    get(): NodeJS.WriteStream {
      Object.defineProperty(process, name, original);
      prepare(process[name]);
      return process[name];
    },
  });
}

/** For a command that has nothing left to do. Without a stream no output can be waiting, so Node need not tidy up. */
export function exitIfAllWritten(): void {
  if (streamless && !hasErrorStream) process.exit();
}

/** False is certain, and takes no stream. */
export function mayBeTerminal(): boolean {
  return fstatSync(1).isCharacterDevice();
}

export function writeOut(text: string): void {
  let rest = Buffer.from(text);
  try {
    while (streamless && rest.length > 0) rest = rest.subarray(writeSync(1, rest));
  } catch {} // the stream waits for a slow reader, and tells of any other failure
  if (rest.length > 0) process.stdout.write(rest);
}
