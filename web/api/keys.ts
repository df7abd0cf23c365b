// The key of each change. It stays the same until the server has answered, also across a reload.

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { oneEach, storedCell } from "../cell.ts";

/** For each plan, chat or list: the hash and the key of the last change, until it is answered. */
const unanswered = oneEach((subject) => storedCell("sessionStorage", `unanswered.${subject}`));

/** Another change to the same plan or chat ends the wait, since after it the same request is a new wish. */
export function keyFor(route: string, content: string): { key: string; answered(): void } {
  const last = unanswered(route.split(/[/?]/, 3).join("/"));
  const hash = bytesToHex(sha256(utf8ToBytes(route + content)));
  if (!last.get().startsWith(hash)) last.set(hash + bytesToHex(randomBytes(16)));
  const mine = last.get();
  return { key: mine.slice(hash.length), answered: () => last.get() === mine && last.set("") };
}
