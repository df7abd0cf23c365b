// Tells which values are secrets, and masks them in text before it is stored or shown.

import { createHash, randomBytes } from "node:crypto";
import { createControlStripper, stripControl } from "./text.ts";

const MASK = "[secret]";
const SHORTEST_SECRET = 8;

// Finding secrets

const SECRET_NAME =
  /(?:^|_)(?:(?:api|access|private|secret)?keys?|pass|pwd(?<!^pwd)|pat|auth|authorization|salt)(?:_|$)|(?:token|secret|passw(?:or)?d|passphrase|credential)s?\d*(?:_|$)/;
/** Names that are about a secret but do not hold one, such as `TOKEN_URL` and `MAX_OUTPUT_TOKENS`. */
const SETTING_NAME =
  /_(?:file|path|dir|sock|url|uri|host|domain|endpoint|name|user|username|email|type|mode|method|provider|header|algorithm|env|ttl|timeout|expiry|expires_in|expires_at|limit|length)$|(?:^|_)max_|^git_config_key_/;
const ORDINARY =
  /^(?:production|development|localhost|127\.0\.0\.1|disabled|required|optional|undefined|password|postgres|\$\{.*\}|\$[A-Z_]+)$/i;
/** A base64 key may start with a slash too, but hardly with a folder's name. */
const PATH = /^(?:~|\.\.?)\/|^\/(?:[a-z][a-z_.-]+|[A-Z][a-z]+)(?:\/|$)|^unix:/;
const VENDOR_TOKEN = /^(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|whsec_|AKIA|AIza|eyJ)[\w.-]{14,}$/;
const URL_START = /^[a-z][\w+.:-]*:\/\//i;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----([\s\S]*?)-----END/g;
/** `name=value` or `name: value`, where the value is in quotes, a YAML block, a bare JSON value or the line's rest. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]+)["']?[ \t]*(?:=|:(?!\/))[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|[|>][+-]?\n[ \t]+(.+)|(\w+(?=, ?")|[^\s{[].*))/g;

/** No program that we start is given these, but one may still find and print them. */
const withheld = new Set<string>();

/** Takes a variable out of `env`, with every other that holds its value. The value counts as a secret from then on. */
export function withhold(env: Record<string, string>, name: string): void {
  const [secret] = credible([env[name]?.trim().replace(/^Bot\s+/i, "") ?? ""]);
  delete env[name];
  if (secret === undefined) return;
  withheld.add(secret);
  for (const [other, value] of Object.entries(env)) if (value.includes(secret)) delete env[other];
}

/** With those that this process has withheld. */
export function secretsInEnvironment(env: Record<string, string | undefined>): string[] {
  const found = Object.entries(env).flatMap(([name, value = ""]) => [
    ...(isSecretName(name) && !PATH.test(value) ? [value.trim()] : []),
    ...urlPasswords(value),
  ]);
  return credible([...found, ...withheld]);
}

/** Reads dotenv, JSON, YAML, .npmrc and PEM, without needing to know which it is. */
export function secretsInFile(content: string): string[] {
  const text = stripControl(content);
  return credible([...assignedSecrets(text), ...urlPasswords(text), ...privateKeyLines(text), ...randomTokens(text)]);
}

function credible(values: string[]): string[] {
  return [...new Set(values)].filter((value) => value.length >= SHORTEST_SECRET && !ORDINARY.test(value));
}

function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();
  return SECRET_NAME.test(words) && !SETTING_NAME.test(words);
}

function assignedSecrets(text: string): string[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(([, name = "", double, single, block, bare]) => {
    if (!isSecretName(name)) return [];
    const value = double ?? single ?? block ?? bare?.replace(/\s+#.*/, "").trim() ?? "";
    if (PATH.test(value) || URL_START.test(value)) return [];
    return double === undefined ? [value] : [value, value.replace(/\\n/g, "\n").replace(/\\(["\\/])/g, "$1")];
  });
}

function urlPasswords(text: string): string[] {
  return [...text.matchAll(URL_PASSWORD)].flatMap(([, password = ""]) => [
    password,
    password.replace(/%([2-7][\da-f])/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16))),
  ]);
}

/** Line by line, so that a key is masked however it is indented or quoted when printed. */
function privateKeyLines(text: string): string[] {
  return [...text.matchAll(PRIVATE_KEY)].flatMap(([, body = ""]) => body.split(/\s+|\\[nr]/));
}

function randomTokens(text: string): string[] {
  return (text.match(/[\w+/.-]{16,}={0,2}/g) ?? [])
    .flatMap((word) => (word.startsWith("//") || PATH.test(word) ? word.split("/") : word))
    .filter((word) => (VENDOR_TOKEN.test(word) && /\d|[A-Z]/.test(word)) || word.split(/[_.-]/).some(looksRandom));
}

/** Words and versions go from letters to digits once or twice. Random text does so all the time. */
function looksRandom(word: string): boolean {
  return word.length >= 20 && (word.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= 3;
}

// Masking secrets

export interface Masker {
  /** Strips control codes, then replaces each secret with `[secret]`. */
  clean(text: string): string;
  /** `clean` for a text that arrives in chunks, however it is cut. Holds back only what may be a secret's start. */
  stream(): { push(chunk: string): string; end(): string };
}

interface Span {
  start: number;
  end: number;
}

export function createMasker(secrets: string[]): Masker {
  const values = asPrinted(secrets);
  const spansIn = (text: string): Span[] => values.flatMap((value) => occurrences(text, value));
  return {
    clean(text: string): string {
      const plain = stripControl(text);
      return mask(plain, spansIn(plain));
    },
    stream(): ReturnType<Masker["stream"]> {
      const strip = createControlStripper();
      let held = "";
      /** How much of `held` is part of a secret whose mask has been written. */
      let masked = 0;
      const release = (text: string, until: number): string => {
        const spans = spansIn(text).filter(({ start }) => start < until);
        const released = mask(text.slice(0, until), spans, masked);
        masked = spans.reduce((most, { end }) => Math.max(most, end), Math.max(masked, until)) - until;
        held = text.slice(until);
        return released;
      };
      return {
        push(chunk: string): string {
          const text = held + strip(chunk);
          return release(text, Math.min(text.length, ...values.map((value) => possibleStart(text, value))));
        },
        end: () => release(held, held.length),
      };
    },
  };
}

/** Secrets as they would appear in stripped text. */
function asPrinted(secrets: string[]): string[] {
  return [...new Set(secrets.map(stripControl))].filter((secret) => secret !== "");
}

function occurrences(text: string, value: string): Span[] {
  const spans: Span[] = [];
  for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + 1)) {
    spans.push({ start, end: start + value.length });
  }
  return spans;
}

/** The first place from which the rest of `text` is an unfinished `value`, or the end of `text`. */
function possibleStart(text: string, value: string): number {
  const first = value.charAt(0);
  let at = text.indexOf(first, text.length - value.length + 1);
  while (at >= 0 && !value.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}

/** Spans that overlap share one mask, so no part of either shows. Text before `from` is already masked. */
function mask(text: string, spans: Span[], from = 0): string {
  let result = "";
  let done = from;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start >= done) result += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

// Masking secrets without knowing them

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
