// Lets a process that is not given the secrets mask them all the same.

import { createHash, randomBytes } from "node:crypto";
import { asPrinted, mask, type Span } from "./masking.ts";
import { stripControl } from "./text.ts";

const CHECKSUM_BASE = 257;
const CHECKSUM_MODULUS = 4093;

/** `salt,length.checksum.hash,…`: enough to recognise each secret, and safe to put in an environment variable. */
export function fingerprint(secrets: string[]): string {
  const salt = randomBytes(16).toString("hex");
  const prints = asPrinted(secrets).map((secret) =>
    [secret.length, checksums(secret, secret.length)[0], saltedHash(salt, secret)].join("."),
  );
  return [salt, ...prints].join(",");
}

/** Gives what `clean` gives for the secrets behind `fingerprints`. */
export function maskByFingerprint(text: string, fingerprints: string): string {
  const plain = stripControl(text);
  const [salt = "", ...prints] = fingerprints.split(",");
  const spans: Span[] = [];
  for (const print of prints) {
    const [length, checksum, hash] = print.split(".");
    checksums(plain, Number(length)).forEach((sum, start) => {
      const end = start + Number(length);
      if (sum === Number(checksum) && saltedHash(salt, plain.slice(start, end)) === hash) spans.push({ start, end });
    });
  }
  return mask(plain, spans);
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
