// Lines of news beside a command's data. They may quote anyone, so they are made safe for a terminal.

import { stripControl } from "../system/text.ts";
import { dateAndTime } from "./describe.ts";
import { type Printing, progressStream } from "./output.ts";

type Notice = (text: string) => void;

export function noticesOf(options: Printing): Notice {
  return (text) => void progressStream(options).write(`${stripControl(text)}\n`);
}

/** For a process that stays, whose output is read later. */
export function datedNotices(output: NodeJS.WritableStream): Notice {
  return (text) => void output.write(`${dateAndTime(Date.now())} ${stripControl(text)}\n`);
}
