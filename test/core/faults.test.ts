import { expect, test } from "vitest";
import { describeFault } from "../../src/core/faults.ts";

test.each([
  ["missing", "is missing"],
  ["blank", "not be empty"],
  ["path", "a full path"],
  ["duration", '"1h30m"'],
  ["time", '"07:30"'],
  ["whole", "a whole number"],
  ["longest", "at most 3 characters"],
  ["most", "at most 3 items"],
  ["least", "at least 3"],
  ["above", "more than 3"],
  ["below", "less than 3"],
  ["highest", "3 or less"],
  ["lowest", "3 or more"],
  ["other", "is odd"],
])("a field with the fault %s is told what it needs", (kind, words) => {
  expect(describeFault({ kind, limit: 3, text: "is odd" })).toContain(words);
});
