import { expect, test } from "vitest";
import { isPlainYes } from "../../../src/core/goal/questions.ts";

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
