// Gathers the secrets of a plan or a chat: from the environment, the home and the `copy` files.

import { readFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { findCopies } from "../../checkouts/copy.ts";
import { messageOf } from "../../core/errors.ts";
import { type CommitIn, valuesInCommit } from "../../git/committed-values.ts";
import { countBy, kindOfFile, possibleSecretsInCopy } from "../../system/secrets/in-copied-files.ts";

export interface SecretSources {
  home: string;
  /** Those of the environment and the config. */
  given: string[];
  /** The user's checkout, which has the `copy` files. */
  root: string;
  copy: string[];
  /** What this commit holds is no secret. */
  base?: CommitIn | undefined;
  progress?(text: string): void;
}

export interface KnownSecrets {
  /** The most certain come first. */
  secrets: string[];
  /** The `copy` files, from the repository's root, that may hold secrets which a bound kept out of `secrets`. */
  unmasked: string[];
}

interface Candidate {
  value: string;
  path: string;
  /** Lower is more certain. */
  rank: number;
  /** How many candidates its file has. */
  among: number;
}

/** Of those from `copy` files. A login's key is never dropped. */
const MOST_SECRETS = 1000;
const LARGEST_FILE = 1 << 20;

export async function knownSecrets({ home, given, root, copy, base, progress }: SecretSources): Promise<KnownSecrets> {
  // No agent is given the API's token, but one that looks around the home could print it.
  const token = (await readFile(join(home, "token"), "utf8").catch(() => "")).trim();
  const certain = new Set(token ? [...given, token] : given);
  const { candidates, unread } = await readCopies(root, copy);
  const copied = new Set(candidates.map(({ value }) => value).filter((value) => !certain.has(value)));
  const held = await (base && valuesInCommit(base, [...certain, ...copied]))?.catch((error: unknown) => {
    progress?.(
      `Values that the repository already holds may be masked too, since it could not be searched: ${messageOf(error)}`,
    );
  });
  const isSecret = (value: string): boolean => !held?.has(value);
  const ranked = [...copied].filter(isSecret);
  const dropped = new Set(ranked.slice(MOST_SECRETS));
  const overBound = candidates.filter(({ value }) => dropped.has(value)).map(({ path }) => path);
  return {
    secrets: [...[...certain].filter(isSecret), ...ranked.slice(0, MOST_SECRETS)],
    unmasked: [...new Set([...overBound, ...unread])].sort(),
  };
}

/** The most certain candidates come first. `unread` are the files of keys that are too large to read. */
async function readCopies(root: string, copy: string[]): Promise<{ candidates: Candidate[]; unread: string[] }> {
  const paths = [...(await findCopies(root, copy)).files.keys()];
  const filesIn = countBy(paths, dirname);
  const candidates: Candidate[] = [];
  const unread: string[] = [];
  for (const path of paths) {
    const file = await stat(join(root, path)).catch(() => null);
    if (!file?.isFile()) continue;
    const holdsKeys = kindOfFile(path) === "keys";
    if (file.size > LARGEST_FILE) {
      if (holdsKeys) unread.push(path);
      continue;
    }
    const text = await readFile(join(root, path), "utf8");
    const clues = possibleSecretsInCopy(path, text, filesIn.get(dirname(path)) ?? 0);
    for (const { value, by } of clues)
      candidates.push({ value, path, rank: (by === "randomness" ? 2 : 0) + (holdsKeys ? 0 : 1), among: clues.length });
  }
  // Within a rank, a file with many values must not crowd out one with few.
  return { candidates: candidates.sort((a, b) => a.rank - b.rank || a.among - b.among), unread };
}
