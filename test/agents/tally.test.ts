// A turn's tokens and cost, where the protocol's figures are missing or go back.

import { expect, test } from "vitest";
import { claude } from "../../src/agents/presets/claude.ts";
import { UsageCounter } from "../../src/agents/usage-counter.ts";

/** The end of a turn of 100 tokens in a session that has cost `total`, at one dollar for 100. */
function result(total: number) {
  const modelUsage = { opus: { inputTokens: total * 100 } };
  const message = { type: "result", usage: { input_tokens: 100 }, modelUsage, total_cost_usd: total };
  return claude.usageIn("_claude/sdkMessage", { message });
}

test.each([
  { saved: "all of it, and a subagent ran", total: 8, difference: 3, cost: 3 },
  { saved: "none of it", total: 1, difference: 0.5, cost: 1 },
  { saved: "an older total", total: 4, difference: 4, cost: 1 },
])("after a resume where Claude saved $saved, the turn cost $cost", ({ total, difference, cost }) => {
  const session = { resumed: true };
  const [first, second] = [new UsageCounter(session), new UsageCounter(session)].map((tally) => {
    tally.add(result(total));
    return tally.mend({ tokens: 100, cost: difference }, true).cost;
  });

  expect([first, second]).toEqual([cost, difference]);
});

test("the vendor's tokens count only where the answer has none and the model worked", () => {
  const tally = new UsageCounter({ resumed: false });
  tally.add(result(1));
  const tokens = (answered: number | null, worked: boolean) =>
    tally.mend({ tokens: answered, cost: null }, worked).tokens;

  expect([tokens(null, true), tokens(7, true), tokens(null, false)]).toEqual([100, 7, null]);
});
