// Runs one seed of one scenario on an empty store, under every oracle.

import { emptyDatabase } from "./database.ts";
import { boundsOracle } from "./oracles/bounds.ts";
import { capacityOracle } from "./oracles/capacity.ts";
import { historyOracle } from "./oracles/history.ts";
import { messagesOracle } from "./oracles/messages.ts";
import { proofOracle } from "./oracles/proof.ts";
import { statusOracle } from "./oracles/status.ts";
import { teammateOracle } from "./oracles/teammate.ts";
import { writersOracle } from "./oracles/writers.ts";
import { Random } from "./random.ts";
import * as items from "./scenarios/items.ts";
import * as outages from "./scenarios/outages.ts";
import * as plan from "./scenarios/plan.ts";
import * as week from "./scenarios/week.ts";
import { type Report, World } from "./world.ts";

export const SCENARIOS = { plan, week, outages, items };

const ORACLES = [
  historyOracle,
  writersOracle,
  proofOracle,
  boundsOracle,
  statusOracle,
  messagesOracle,
  capacityOracle,
  teammateOracle,
];

/** Rejects at the first promise that is broken. */
export async function simulate(scenario: keyof typeof SCENARIOS, seed: number, report: Report): Promise<void> {
  const { pace, run } = SCENARIOS[scenario];
  const world = new World(emptyDatabase(), new Random(seed), pace, Date.parse("2026-01-01"), report);
  world.oracles = ORACLES.map((make) => make(world));
  await run(world, seed);
}
