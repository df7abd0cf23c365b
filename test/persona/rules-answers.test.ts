// An answer that is not whole, or has more to it than is known, is not read as one.

import { expect, test } from "vitest";
import { APPLIED, TARGET_STATUS } from "../../src/persona/rules/apply.ts";
import { readPersona } from "../../src/persona/rules/persona.ts";
import { t3Program, unitTime } from "../../src/persona/rules/services.ts";

test("an apply's answer is read only with a known state for each known target", () => {
  const target = { target: "t3", state: "applied", reason: "" };
  const answer = { state: "applied", reason: null, hash: null, targets: [target] };
  expect(APPLIED.parse(answer)).toEqual(answer);
  const others = [
    {},
    ...[{ state: "fine" }, { target: "t4" }].map((one) => ({ ...answer, targets: [{ ...target, ...one }] })),
  ];
  expect(others.filter((one) => APPLIED.safeParse(one).success)).toEqual([]);
});

test("a target is in place or outdated, and nothing else", () => {
  const isRead = (state) => TARGET_STATUS.safeParse({ target: "t3", state, reason: null, last: null }).success;
  expect(["in_place", "outdated", "waiting", undefined].map(isRead)).toEqual([true, true, false, false]);
});

test("a unit's time with other words around it is unknown", () => {
  const time = "Thu 2026-01-01 00:00:00.000000 UTC";
  expect([time, `not ${time}`, `${time}+1`].map(unitTime)).toEqual([Date.UTC(2026, 0, 1), null, null]);
});

test("a time with more before its year confirms no persona", () => {
  const confirmed_at = "+002026-01-01T00:00:00Z";
  expect(() => readPersona({ name: "Ada", confirmed_at })).toThrow("confirmed_at");
});

test.each([
  ["/my tools/t3", "/my tools/t3 serve", []],
  ["/bin/node", "/bin/node /t3/service-launcher.mjs", null],
])("T3 Code's program %s, started as %s, takes the arguments %j", (path, argv, args) => {
  const execStart = `{ path=${path} ; argv[]=${argv} ; ignore_errors=no }`;
  expect(t3Program({ execStart, environment: "T3CODE_HOME=/d" }).args).toEqual(args);
});
