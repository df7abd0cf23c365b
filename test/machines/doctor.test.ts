import { expect, test } from "vitest";
import { briefOf, team } from "./team.ts";

test("doctor checks the shared store, and names one that cannot be opened once", async () => {
  const w = await team();
  await w.queue(briefOf("One", 1));
  const findings = async (env) => {
    const { json } = await w.start(["doctor", "--json"], { env }).result;
    return Object.fromEntries(json.findings.toReversed().map((finding) => [finding.check, finding]));
  };
  expect((await findings({})).store).toMatchObject({
    status: "ok",
    message: expect.stringMatching(/^postgres.* answers, with 1 plan\.$/),
  });
  const missing = Object.assign(new URL(w.url), { pathname: "/missing" }).href;
  expect(await findings({ STEADYHAND_DATABASE_URL: missing })).toMatchObject({
    store: { status: "failure" },
    agents: { message: "Not checked." },
    strays: { message: "Not checked." },
  });
});
