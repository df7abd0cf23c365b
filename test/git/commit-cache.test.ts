import { expect, test } from "vitest";
import { CommitCache } from "../../src/git/commit-cache.ts";

const [a, b, c] = ["a", "b", "c"].map((digit) => digit.repeat(40));

function cached(answer, git = () => {}, cache = new CommitCache(2)) {
  return (commit) => cache.answer(git, [commit], answer);
}

test("the ids used last are answered from memory, and a name never is", async () => {
  let asked = 0;
  const ask = cached(async () => ++asked);
  const answers = [];
  for (const commit of [a, b, a, c, a, b, "HEAD", "HEAD"]) answers.push(await ask(commit));
  expect(answers).toEqual([1, 2, 1, 3, 1, 4, 5, 6]);
});

test("a commit that was missing is asked about again", async () => {
  let there = false;
  const ask = cached(async () => there || Promise.reject(new Error("missing")));
  await expect(ask(a)).rejects.toThrow("missing");
  there = true;
  expect(await ask(a)).toBe(true);
});

test("one repository's answer is not another's", async () => {
  const cache = new CommitCache(2);
  const [one, other] = ["one", "other"].map((name) => cached(async () => name, undefined, cache));
  expect([await one(a), await other(a)]).toEqual(["one", "other"]);
});
