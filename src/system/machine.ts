// Which machine this is. Its host name alone cannot say, since a laptop takes one from each network that it joins.

import { execFileSync } from "node:child_process";
import { existsSync, linkSync, readFileSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { fileNameFor } from "./files.ts";

function textOf(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
}

/** From what `ioreg` prints of a Mac's platform device. */
export function hardwareIdIn(printed: string): string | null {
  return /"IOPlatformUUID" = "([\dA-F-]{36})"/.exec(printed)?.[1] ?? null;
}

function readSystemId(): string | null {
  try {
    if (process.platform === "darwin")
      return hardwareIdIn(
        execFileSync("/usr/sbin/ioreg", ["-rd1", "-c", "IOPlatformExpertDevice"], { encoding: "utf8" }),
      );
    // Machines made from one image may share the id. The name that each was given tells them apart.
    const id = textOf("/etc/machine-id");
    return id ? `${id} ${textOf("/etc/hostname")}` : null;
  } catch {
    return null;
  }
}

let known: string | undefined;

/** The same on every network. Where the system has no id of its own, it is the host name. */
function systemId(): string {
  known ??= fileNameFor(readSystemId() ?? hostname());
  return known;
}

/**
 * The host name that this machine had when it first used this home. It is kept under the system's id, so a home that is
 * copied to another machine does not take the name along.
 */
export function machineNameIn(home: string): string {
  const path = join(home, `machine-${systemId()}`);
  const draft = `${path}.${process.pid}`;
  if (existsSync(home) && !existsSync(path)) {
    try {
      writeFileSync(draft, `${hostname()}\n`, { flush: true });
      linkSync(draft, path);
    } catch {} // another process was first, or the home cannot be written
    rmSync(draft, { force: true });
  }
  return textOf(path) || hostname();
}

/** Names the space in which pids mean what they mean here: the machine and, on Linux, the pid namespace. */
export function processSpace(): string {
  return process.platform === "linux" ? `${hostname()}/${readlinkSync("/proc/self/ns/pid")}` : systemId();
}

/** Whether a process that recorded this `processSpace` and this start ran here, under whatever host name. */
export function ranHere(space: string, started: string): boolean {
  if (space === processSpace()) return true;
  if (process.platform !== "linux") return space === hostname(); // as version 0.1.0 recorded it
  const boot = textOf("/proc/sys/kernel/random/boot_id");
  return space.endsWith(`/${readlinkSync("/proc/self/ns/pid")}`) && boot !== "" && started.startsWith(`${boot}/`);
}
