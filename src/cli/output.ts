// Printing. Data goes to stdout; so does progress, unless --json keeps stdout for the data.

import { once } from "node:events";
import pico from "picocolors";
import { toJson } from "../system/text.ts";
import { mayBeTerminal, writeOut } from "./streams.ts";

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

/** Prints `data` under --json, and otherwise what `describe` makes of it. */
export function print<T>(options: Printing, data: T, describe: (data: T, colors: Colors) => string): void {
  const colors = (): Colors => (mayBeTerminal() ? colorsFor(process.stdout) : pico.createColors(false));
  writeOut(`${options.json ? toJson(data, 2) : describe(data, colors()).trimEnd()}\n`);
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
