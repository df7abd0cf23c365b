// Tells which values in a `copy` file are secrets. Data is full of hashes, ids and made-up passwords, which are none.

import { basename } from "node:path";
import { type PossibleSecret, possibleSecretsInFile } from "./detect.ts";

/**
 * - `keys`: made to hold secrets, so whatever looks like one counts.
 * - `data`: only a private key counts.
 * - `unknown`: its content decides.
 */
export type FileKind = "keys" | "unknown" | "data";

const KEYS_NAME =
  /(?:^|\.)env(?:rc)?(?:[._-]|$)|^\.(?:npmrc|yarnrc|pypirc|netrc|pgpass|dev\.vars)|\.(?:pem|key|p8|tfvars)$|^id_[a-z\d]+$/i;
const SUGGESTIVE_NAME = /secret|credential|service.?account|(?:api|access).?key/i;
const DATA_NAME =
  /\.(?:csv|tsv|psv|sql|dump|jsonl|ndjson|geojson|ipynb|har|log|snap|map|svg|lock|lockb|sum|md5|sha\d+|crt|cer|pub)$|[.-](?:lock|shrinkwrap)\.(?:json|ya?ml|hcl)$|sums(?:\.txt)?$/i;
const DATA_FOLDER = /(?:^|\/)_*(?:fixtures?|test-?data|seeds?|snapshots?|datasets?|node_modules|site-packages)_*\//i;
/** Binary content, or a JSON list of records. */
const DATA_CONTENT = /\0|^\s*\[\s*[{[]/;
/** MD5, SHA-1, SHA-256 or SHA-512 in hex, or a package's integrity. */
const DIGEST = /^(?:[\da-f]{32}|[\da-f]{40}|[\da-f]{64}|[\da-f]{128}|sha\d+-.*)$/i;
/** What a program assigns to a name such as `token`: a call, a statement's rest, or a variable. */
const EXPRESSION = /^(?:await |new )?[\w.$]+\(|[;,{(]$|^(?:process\.env|os\.environ|this|self)[.[]/;

/** Settings have a few values of one sort. More are records. */
const MOST_OF_A_SORT = 20;
/** In a folder with more copied files than this, a random word is an id. */
const MOST_FILES_OF_SETTINGS = 100;

export function kindOfFile(path: string): FileKind {
  const name = basename(path);
  if (KEYS_NAME.test(name)) return "keys";
  if (SUGGESTIVE_NAME.test(name)) return DATA_NAME.test(name) || DATA_FOLDER.test(path) ? "unknown" : "keys";
  return DATA_NAME.test(name) || DATA_FOLDER.test(path) ? "data" : "unknown";
}

/** `filesInFolder` counts the copied files in this one's folder. */
export function possibleSecretsInCopy(path: string, content: string, filesInFolder: number): PossibleSecret[] {
  const kind = kindOfFile(path);
  if (kind === "keys") return possibleSecretsInFile(content);
  if (kind === "data" || (DATA_CONTENT.test(content) && !SUGGESTIVE_NAME.test(basename(path))))
    return content.includes("PRIVATE KEY")
      ? possibleSecretsInFile(content).filter(({ by }) => by === "private key")
      : [];

  const clues = possibleSecretsInFile(content);
  const sortOf = ({ by, name = "" }: PossibleSecret): string => `${by} ${name}`;
  const counts = countBy(clues, sortOf);
  const whole = content.trim();
  return clues.filter((clue) => {
    if (clue.by === "private key") return true;
    if ((counts.get(sortOf(clue)) ?? 0) > MOST_OF_A_SORT) return false;
    // A plain `key` is more often an entry's name than a secret.
    if (clue.by === "name") return !EXPRESSION.test(clue.value) && (clue.name !== "key" || /\d/.test(clue.value));
    if (clue.by !== "randomness") return true;
    return filesInFolder <= MOST_FILES_OF_SETTINGS && (clue.value === whole || !DIGEST.test(clue.value));
  });
}

export function countBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of items.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}
