// Printing. Data goes to stdout; so does progress, unless --json keeps stdout for the data.

import { once } from "node:events";
import pico from "picocolors";
import { toJson } from "../system/text.ts";
import { mayBeTerminal, writeOut } from "./streams.ts";
import { wrap } from "./wrap.ts";

export interface Printing {
  json?: boolean;
}

export type Colors = ReturnType<typeof pico.createColors>;

export function progressStream({ json }: Printing): NodeJS.WriteStream {
  return json ? process.stderr : process.stdout;
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  return pico.createColors(isTerminal(stream) && !process.env.NO_COLOR);
}

/** Wraps the text if the stream is a terminal. A program that reads it gets each line whole. */
export function fitTo(stream: NodeJS.WriteStream, text: string): string {
  return stream.isTTY && stream.columns > 0 ? wrap(text, stream.columns) : text;
}

export function writeWrapped(stream: NodeJS.WriteStream, text: string): void {
  stream.write(fitTo(stream, text));
}

/** Prints `data` under --json, and otherwise what `describe` makes of it. */
export function print<T>(options: Printing, data: T, describe: (data: T, colors: Colors) => string): void {
  const words = (): string =>
    mayBeTerminal()
      ? fitTo(process.stdout, describe(data, colorsFor(process.stdout)))
      : describe(data, pico.createColors(false));
  writeOut(`${options.json ? toJson(data, 2) : words().trimEnd()}\n`);
}

/** For output of any length: waits for a slow reader. False once there is none. */
export async function writeLong(text: string): Promise<boolean> {
  if (process.stdout.write(text)) return true;
  return once(process.stdout, "drain").then(
    () => true,
    () => false,
  );
}

/** Aligns cells in columns. `paint` colours a cell after it is padded. */
export function columns(
  rows: readonly string[][],
  paint: (cell: string, column: number) => string = (cell) => cell,
): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string =>
    row
      .map((cell, column) => paint(column === row.length - 1 ? cell : cell.padEnd(widths[column] ?? 0), column))
      .join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}
