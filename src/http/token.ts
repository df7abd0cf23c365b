// The token that a client needs for the API. It is a file in the home.

import { randomBytes } from "node:crypto";
import { chmodSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../core/errors.ts";

export function tokenPath(home: string): string {
  return join(home, "token");
}

/** Makes one if there is none. Deleting the file and restarting shuts out every client. */
export function loadToken(home: string): string {
  const path = tokenPath(home);
  const draft = `${path}.${process.pid}`;
  // A transcript holds back text that may be a secret's beginning, so the token begins with what few sentences end in.
  writeFileSync(draft, `_${randomBytes(32).toString("base64url")}`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path); // whole or not at all, and never over one that is there
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
  chmodSync(path, 0o600);
  const token = readFileSync(path, "utf8").trim();
  if (token.length < 16)
    throw new Failure("BAD_CONFIG", `${path} holds no usable token. Delete it, and a new one is made.`);
  return token;
}
