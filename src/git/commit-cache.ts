// Caches git's answers about commits. A commit never changes, so neither do they.

import { RecentMap } from "../system/recent-map.ts";
import { FULL_ID, type Git } from "./git.ts";

/** A failure is not kept, nor is an answer for a name, which can move. */
export class CommitCache<T> {
  readonly #most: number;
  readonly #byRepository = new WeakMap<Git, Map<string, Promise<T>>>();

  /** For each repository it keeps the answers to the `most` questions that were asked last. */
  constructor(most: number) {
    this.#most = most;
  }

  known(git: Git, commits: string[]): Promise<T> | undefined {
    return this.#byRepository.get(git)?.get(commits.join());
  }

  answer(git: Git, commits: string[], ask: () => Promise<T>): Promise<T> {
    if (!commits.every((commit) => FULL_ID.test(commit))) return ask();
    const answers = this.#byRepository.get(git) ?? new RecentMap<string, Promise<T>>(this.#most);
    this.#byRepository.set(git, answers);
    const key = commits.join();
    const answer = answers.get(key) ?? ask();
    answer.catch(() => answers.delete(key));
    answers.set(key, answer);
    return answer;
  }
}
