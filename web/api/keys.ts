// The key of each change. It stays the same until the server has answered, also across a reload.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { oneEach, storedCell, storedList } from "../cell.ts";
import { randomId, type Sent } from "../drafts.ts";

/** For each plan, chat or list: the hash and the key of the last change, until it is answered. */
const unanswered = oneEach((subject) => storedCell("sessionStorage", `unanswered.${subject}`));

/** The changes that were made from drafts, until each is answered. */
export const awaited = storedList<{ route: string; key: string; from: Sent[] }>("awaited");

const lastFor = (route: string) => unanswered(route.split(/[/?]/, 3).join("/"));

/** Another change to the same plan or chat ends the wait, since after it the same request is a new wish. */
export function keyFor(route: string, content: string, from: Sent[]): string {
  const last = lastFor(route);
  const hash = bytesToHex(sha256(utf8ToBytes(route + content)));
  if (!last.get().startsWith(hash)) last.set(hash + randomId());
  const key = last.get().slice(hash.length);
  if (from.length > 0) awaited.set([...awaited.get().filter((one) => one.key !== key), { route, key, from }]);
  return key;
}

export function answered(route: string, key: string): void {
  if (lastFor(route).get().endsWith(key)) lastFor(route).set("");
  awaited.set(awaited.get().filter((one) => one.key !== key));
}
