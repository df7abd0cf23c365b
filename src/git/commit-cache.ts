// Caches git's answers about commits. A commit never changes, so neither do they.

import { FULL_ID } from "./git.ts";

/** Keeps the answers for the `most` questions asked last. A failure is not kept, nor is an answer for a name, which can move. */
export function cacheByCommit<Commits extends string[], T>(
  most: number,
  ask: (...commits: Commits) => Promise<T>,
): (...commits: Commits) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (...commits) => {
    if (!commits.every((commit) => FULL_ID.test(commit))) return ask(...commits);
    const key = commits.join();
    const answer = answers.get(key) ?? ask(...commits);
    answer.catch(() => answers.delete(key));
    answers.delete(key);
    answers.set(key, answer);
    for (const oldest of [...answers.keys()].slice(0, -most)) answers.delete(oldest);
    return answer;
  };
}
