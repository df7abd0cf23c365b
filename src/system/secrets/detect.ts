// Tells which values in an environment or a file are secrets.

import { stripControl } from "../text.ts";

const SHORTEST_SECRET = 8;

const SECRET_NAME =
  /(?:^|_)(?:(?:api|access|private|secret)?keys?|pass|pwd(?<!^pwd)|pat|auth|authorization|salt)(?:_|$)|(?:token|secret|passw(?:or)?d|passphrase|credential)s?\d*(?:_|$)/;
/** Names that are about a secret but do not hold one, such as `TOKEN_URL` and `MAX_OUTPUT_TOKENS`. */
const SETTING_NAME =
  /_(?:file|path|dir|sock|url|uri|host|domain|endpoint|name|user|username|email|type|mode|method|provider|header|algorithm|env|ttl|timeout|expiry|expires_in|expires_at|limit|length|prefix|suffix|issuer|audience|scopes?|realm|redirect|callback|route|region|bucket|table|column|field|param|strategy|driver|backend|scheme|format|version|lifetime)$|(?:^|_)max_|^git_config_key_|(?:^|_)(?:sort|partition|cache|routing|foreign)_keys?$/;
const ORDINARY =
  /^(?:production|development|localhost|127\.0\.0\.1|disabled|required|optional|undefined|password|changeme|postgres|\$\{.*\}|\$[A-Z_]+)$/i;
/** A base64 key may start with a slash too, but hardly with a folder's name. */
const PATH = /^(?:~|\.\.?)\/|^\/(?:[a-z][a-z_.-]+|[A-Z][a-z]+)(?:\/|$)|^unix:/;
const VENDOR_TOKEN = /^(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|whsec_|AKIA|AIza|eyJ)[\w.-]{14,}$/;
const URL_START = /^[a-z][\w+.:-]*:\/\//i;
const URL_PASSWORD = /:\/\/([^\s:/@]*):([^\s/]+)@(?=[^\s/]*\/([\w-]+)|)/g;
/** In a connection string or a URL's query, as in `Server=db;Password=…` and `host=db password=…`. No placeholder or path. */
const INLINE_PASSWORD = /(?:[;&?]|; | (?<==\S{1,200} ))(?:password|pwd)=(?![${<%/])([^\s;&"'`]+)/gi;
/** Names whose value is shown wherever a login is, such as `POSTGRES_USER` and `DB_NAME`. */
const LOGIN_NAME = /(?:^|_|^pg)(?:user|user_?name|db|db_?name|database|database_name)$/;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----((?:(?!-----)[\s\S])*)-----END/g;
const PUBLIC_BLOCK = /-----BEGIN [A-Z ]{0,20}(?:CERTIFICATE|PUBLIC KEY)[A-Z ]{0,20}-----(?:(?!-----)[\s\S])*-----END/g;
/** `name=value` or `name: value`, where the value is in quotes, a YAML block, a bare JSON value or the line's rest. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]+)["']?[ \t]*(?:=|:(?!\/))[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|`([^`\n]*)`|[|>][+-]?\n[ \t]+(.+)|(\w+(?=, ?")|[^\s{[].*))/g;

/** A value that may be a secret, and what suggests it. */
export interface PossibleSecret {
  value: string;
  by: "private key" | "name" | "address" | "vendor's prefix" | "randomness";
  /** The name that it is assigned to, if that is the clue. */
  name?: string;
}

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
  const variables = Object.entries(env).map(([name, value = ""]) => ({ name, value: value.trim() }));
  const addresses = variables.map(({ value }) => value).join("\n");
  const named = variables.filter(({ name, value }) => isSecretName(name) && !PATH.test(value));
  const shown = loginNames(variables, addresses);
  const found = [...named.map(({ value }) => value), ...addressPasswords(addresses)];
  return credible([...found.filter((value) => !shown.has(value)), ...withheld]);
}

export function secretsInFile(content: string): string[] {
  return possibleSecretsInFile(content).map(({ value }) => value);
}

/** Reads dotenv, JSON, YAML, .npmrc and PEM, without needing to know which it is. Each value comes once. */
export function possibleSecretsInFile(content: string): PossibleSecret[] {
  const text = stripControl(content.replace(/\r\n?/g, "\n")).replace(PUBLIC_BLOCK, "");
  const assigned = assignments(text);
  const named = assigned.filter(({ name, value }) => isSecretName(name) && !PATH.test(value) && !URL_START.test(value));
  const clues = [
    ...privateKeyLines(text).map((value): PossibleSecret => ({ value, by: "private key" })),
    ...named.map((assignment): PossibleSecret => ({ ...assignment, by: "name" })),
    ...addressPasswords(text).map((value): PossibleSecret => ({ value, by: "address" })),
    ...randomTokens(text).map(
      (value): PossibleSecret => ({ value, by: isVendorToken(value) ? "vendor's prefix" : "randomness" }),
    ),
  ];
  const shown = loginNames(assigned, text);
  const wanted = new Set(credible(clues.map(({ value }) => value)).filter((value) => !shown.has(value)));
  return clues.filter(({ value }) => wanted.delete(value));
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

function inSnakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toLowerCase();
}

function isSecretName(name: string): boolean {
  const words = inSnakeCase(name);
  return SECRET_NAME.test(words) && !SETTING_NAME.test(words);
}

interface Assignment {
  name: string;
  value: string;
}

/** A value comes both as it is written and as dotenv reads it: with escapes undone or, if bare, up to a `#`. */
function assignments(text: string): Assignment[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(([, name = "", double, single, backticked, block, bare]) => {
    const written = double ?? single ?? backticked ?? block ?? bare?.replace(/\s#.*/, "").trim() ?? "";
    const read =
      double?.replace(/\\n/g, "\n").replace(/\\(["\\/])/g, "$1") ?? bare?.replace(/#.*/, "").trim() ?? written;
    return [...new Set([written, read])].map((value) => ({ name, value }));
  });
}

/** The names of users and databases. A password that only repeats one is a stand-in, which hides nothing. */
function loginNames(assigned: Assignment[], text: string): Set<string> {
  const names = [
    ...assigned.filter(({ name }) => LOGIN_NAME.test(inSnakeCase(name))).map(({ value }) => value),
    ...[...text.matchAll(URL_PASSWORD)].flatMap(([, user = "", , database = ""]) => [user, database]),
  ];
  // Some services take a token as the user's name.
  return new Set(names.filter((name) => !isToken(name)));
}

function addressPasswords(text: string): string[] {
  const inUrls = [...text.matchAll(URL_PASSWORD)].map(([, , password = ""]) => password);
  const inline = [...text.matchAll(INLINE_PASSWORD)].map(([, password = ""]) => password);
  return [...inUrls, ...inline].flatMap((password) => [
    password,
    password.replace(/%([2-7][\da-f])/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16))),
  ]);
}

/** Line by line, so that a key is masked however it is indented or quoted when printed. Its headers are no secret. */
function privateKeyLines(text: string): string[] {
  return [...text.matchAll(PRIVATE_KEY)]
    .flatMap(([, body = ""]) => body.split(/\s+|\\[nr]/))
    .filter((word) => !/^(?:Proc-Type:|4,ENCRYPTED|DEK-Info:|Version:|Comment:)$/.test(word));
}

function randomTokens(text: string): string[] {
  return (text.match(/[\w+/.-]{16,}={0,2}/g) ?? [])
    .flatMap((word) => (word.startsWith("//") || PATH.test(word) ? word.split("/") : word))
    .filter(isToken);
}

function isToken(word: string): boolean {
  return isVendorToken(word) || word.split(/[_.-]/).some(looksRandom);
}

function isVendorToken(word: string): boolean {
  return VENDOR_TOKEN.test(word) && /\d|[A-Z]/.test(word);
}

/** Words and versions go from letters to digits once or twice. Random text does so all the time. */
function looksRandom(word: string): boolean {
  return word.length >= 20 && (word.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= 3;
}
