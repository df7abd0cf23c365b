// Keeps the database's address, with its password, out of what agents and checks are given.

import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { fileNameFor } from "../../system/files.ts";
import { DATABASE_URL } from "../../system/shared-store.ts";
import type { Host } from "../host.ts";

/**
 * The tool server needs the address, but agents start that server, and some put its environment on a command line.
 * So it gets the address from a file that only the user can read.
 */
export function withoutDatabaseUrl(host: Host): Host {
  const { [DATABASE_URL]: url, ...env } = host.env;
  if (!url) return host;
  const file = join(host.home, "databases", `${fileNameFor(url)}.env`);
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(file, `${DATABASE_URL}='${url.replaceAll("'", "%27")}'\n`, { mode: 0o600 });
  }
  return { ...host, env, self: { ...host.self, args: [`--env-file=${file}`, ...host.self.args] } };
}
