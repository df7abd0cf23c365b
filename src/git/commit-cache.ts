// Caches git's answers about a commit. A commit never changes, so neither do they.

import { FULL_ID } from "./git.ts";

/** Keeps the answers for the `most` ids used last. A failure is not kept, nor is an answer for a name, which can move. */
export function cacheByCommit<T>(most: number, ask: (commit: string) => Promise<T>): (commit: string) => Promise<T> {
  const answers = new Map<string, T>();
  return async (commit) => {
    if (!FULL_ID.test(commit)) return ask(commit);
    const answer = answers.get(commit) ?? (await ask(commit));
    answers.delete(commit);
    answers.set(commit, answer);
    for (const oldest of [...answers.keys()].slice(0, -most)) answers.delete(oldest);
    return answer;
  };
}
