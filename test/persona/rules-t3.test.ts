// Which of T3 Code's provider instances gets the persona.

import { expect, test } from "vitest";
import { t3Instance } from "../../src/persona/rules/services.ts";

const running = (commandPath) => ({ config: { commandPath } });
const OTHERS = { a: running("/bin/hermes-old"), b: running("myhermes"), c: {}, d: null };

test("it is the one that is named, or else the only one that runs hermes", () => {
  expect([
    t3Instance({ ...OTHERS, own: running("hermes") }),
    t3Instance({ own: running("/bin/hermes") }),
    t3Instance(OTHERS, "b"),
  ]).toEqual([{ id: "own" }, { id: "own" }, { id: "b" }]);
});

test.each([
  [undefined, undefined, /^has no provider instance\. Add one/],
  [OTHERS, undefined, /^has no provider instance that runs hermes\. Name one .*: a, b, c, d\.$/],
  [OTHERS, "e", /^has no provider instance "e"\. /],
  [{ a: running("hermes"), b: running("hermes") }, undefined, /^has more than one provider instance/],
])("none is guessed among %j, with the name %s", (instances, named, problem) => {
  expect(t3Instance(instances, named)).toEqual({ problem: expect.stringMatching(problem) });
});
