// Tells which values in an environment or a file are secrets.

import { stripControl } from "./text.ts";

const SHORTEST_SECRET = 8;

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

/** For JSON that may not even parse: its string values, its addresses, and the value of each variable that it names. */
export function possibleSecretsIn(json: string, env: Record<string, string>): string[] {
  const values = [...json.matchAll(/"((?:[^"\\\n]|\\.)*)"(\s*:)?/g)].flatMap(([, value = "", key]) =>
    key ? [] : value,
  );
  const addresses = json.match(/https?:\/\/[^\s"',}]+/g) ?? [];
  const words = new Set(json.match(/\w+/g));
  const named = Object.entries(env).flatMap(([name, value]) => (words.has(name) ? value : []));
  return [...credible([...values, ...addresses, ...named].map((each) => each.trim())), ...secretsInFile(json)];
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
