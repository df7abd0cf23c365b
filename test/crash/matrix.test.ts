// The whole matrix: every point of an uncrashed run gets a SIGKILL. Run it with `npm run test:crash`.

import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { killAtEach, pointsOf } from "./play.ts";
import { REVIEW_ROUND, STEERED, TEAMMATE } from "./scenarios.ts";

/** Points are dealt out in turn, so a recovery runs on for a stretch before the next kill. */
const SHARES = 11;

describe.each([REVIEW_ROUND, STEERED, TEAMMATE])("$name", (scenario) => {
  let points: string[] = [];
  let covered = 0;

  beforeAll(async () => {
    const cleanUps: (() => Promise<void>)[] = [];
    points = await pointsOf(scenario, (cleanUp) => cleanUps.push(cleanUp));
    return () => Promise.all(cleanUps.map((cleanUp) => cleanUp()));
  });

  afterAll(() => {
    const kinds = ["commit", "move", "start"].map(
      (kind) => `${kind}: ${points.filter((point) => point.split(" ")[1] === kind).length}`,
    );
    console.log(`${scenario.name}: killed at ${covered} of ${points.length} points (${kinds.join(", ")})`);
  });

  test.concurrent.for(Array.from({ length: SHARES }, (_, index) => index + 1))(
    "resumes to the same tree from share %i of its points",
    async (share, { onTestFinished }) => {
      const dealt = points.filter((_, index) => index % SHARES === share - 1);
      expect(dealt).not.toEqual([]);
      await killAtEach(scenario, dealt, onTestFinished);
      covered += dealt.length;
    },
  );
});
