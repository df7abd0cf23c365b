import { expect, test } from "vitest";
import { acceptQuestion, isPlainYes } from "../../../src/core/goal/questions.ts";
import { approve } from "../../../src/core/goal/verdicts.ts";
import { compared, ready } from "../plan-driver.ts";

test.each(["ano", "Ano, děkuji.", "v pořádku", "Souhlasím", "是", "是的。", "好的，谢谢", "ＯＫ"])(
  "%j is a yes",
  (answer) => {
    expect(isPlainYes(answer)).toBe(true);
  },
);

test.each(["ne", "ano, ale přidej test", "ano?", "nesouhlasím", "不是", "是吗", "是？", "好，但是加一个测试", "谢谢"])(
  "%j is none",
  (answer) => {
    expect(isPlainYes(answer)).toBe(false);
  },
);

test("the question names each change once, and says which would stay in the history", () => {
  const guarded = [
    { path: "t", why: "a test" },
    { path: "big", why: "large", mustBeAccepted: true },
  ];
  expect(acceptQuestion({ id: "G1", title: "One" }, { unjudged: [], guarded, unshown: null })).toContain(
    "guarded files:\n- t: a test\n\nThese would stay in your repository's history:\n- big: large\n\n",
  );
});

test("an approval accepts no reason why nothing is shown that the owner has yet to give", () => {
  const { plan, goal } = ready()
    .work()
    .check([], { comparisons: [compared("one", "passed")] });
  const mine = structuredClone(goal);
  approve({ plan, now: 0, log: () => {} }, mine, "user");
  expect([mine.approval, mine.step.kind]).toEqual([{ commit: "c1", by: "user", accepted: [] }, "checking"]);
});

test.each(["souhlas", "好", "好的谢谢", "ok change"])("%j is read word by word", (answer) => {
  expect([isPlainYes(answer), isPlainYes(`${answer} change please`)]).toEqual([true, false]);
});
