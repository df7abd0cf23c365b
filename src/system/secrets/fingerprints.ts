// Lets a process that is not given the secrets find them all the same.

import { createHash, randomBytes } from "node:crypto";
import { asPrinted } from "./masking.ts";
import type { Search, Span } from "./search.ts";

const CHECKSUM_BASE = 257;
const CHECKSUM_MODULUS = 4093;

/** Enough to recognise each secret, and not to read it. */
export interface Fingerprints {
  salt: string;
  /** The checksums of the secrets, by their length. */
  checksums: Record<string, number[]>;
  hashes: string[];
}

export function fingerprint(secrets: string[]): Fingerprints {
  const prints: Fingerprints = { salt: randomBytes(16).toString("hex"), checksums: {}, hashes: [] };
  for (const secret of asPrinted(secrets)) {
    const { length } = secret;
    prints.checksums[length] = [...(prints.checksums[length] ?? []), ...checksums(secret, length)];
    prints.hashes.push(saltedHash(prints.salt, secret));
  }
  return prints;
}

/** Finds what a search for the secrets themselves would. */
export function searchByFingerprint(prints: Fingerprints): Search {
  const hashes = new Set(prints.hashes);
  const groups = Object.entries(prints.checksums).map(([length, sums]) => [Number(length), new Set(sums)] as const);
  return (text) => {
    const spans: Span[] = [];
    for (const [length, sums] of groups) {
      checksums(text, length).forEach((sum, start) => {
        const end = start + length;
        if (sums.has(sum) && hashes.has(saltedHash(prints.salt, text.slice(start, end)))) spans.push({ start, end });
      });
    }
    return spans;
  };
}

function saltedHash(salt: string, value: string): string {
  return createHash("sha256").update(salt).update(value, "utf16le").digest("hex").slice(0, 32);
}

/** A rolling 12-bit checksum of each stretch of `length` characters. It spares hashing nearly all of them. */
function checksums(text: string, length: number): number[] {
  const sums: number[] = [];
  let sum = 0;
  let weightOfOldest = 1;
  for (let at = 0; at < text.length; at++) {
    sum = (sum * CHECKSUM_BASE + text.charCodeAt(at)) % CHECKSUM_MODULUS;
    if (at < length) weightOfOldest = (weightOfOldest * CHECKSUM_BASE) % CHECKSUM_MODULUS;
    else sum = (sum + text.charCodeAt(at - length) * (CHECKSUM_MODULUS - weightOfOldest)) % CHECKSUM_MODULUS;
    if (at >= length - 1) sums.push(sum);
  }
  return sums;
}
