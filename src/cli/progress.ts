// Lines of news beside a command's data. They may quote anyone, so they are made safe for a terminal.

import { stripControl } from "../system/text.ts";
import { dateAndTime } from "./describe.ts";
import { type Printing, progressStream, writeWrapped } from "./output.ts";

type Progress = (text: string) => void;

export function progressPrinter(options: Printing): Progress {
  return (text) => writeWrapped(progressStream(options), `${stripControl(text)}\n`);
}

/** For a process that stays, whose output is read later. */
export function datedProgressPrinter(output: NodeJS.WritableStream): Progress {
  return (text) => void output.write(`${dateAndTime(Date.now())} ${stripControl(text)}\n`);
}
