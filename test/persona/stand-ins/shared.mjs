// What the stand-ins share. A test tells one how to misbehave through a file in the control folder.

import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const at = (name) => join(process.env.CONTROL, name);
export const read = (name, otherwise = "") => (existsSync(at(name)) ? readFileSync(at(name), "utf8") : otherwise);
export const log = (line) => appendFileSync(at("commands"), `${line}\n`);

/** Fails or hangs if it is told to, or waits at the gate `<name>-<n>` on its nth call. Returns any other mode. */
export async function behave(name) {
  const mode = read(`${name}.mode`);
  if (mode === "fail") {
    console.error(`${name} is out of order`);
    process.exit(1);
  }
  if (mode === "hang") await sleep(2 ** 30);
  if (mode === "gate") {
    appendFileSync(at(`${name}.calls`), ".");
    const gate = `${name}-${read(`${name}.calls`).length}`;
    writeFileSync(at(`${gate}.reached`), "");
    while (!existsSync(at(`${gate}.open`))) await sleep(20);
  }
  return mode;
}
