// One mistake, made at each door, gets one code.

import { expect, test } from "vitest";
import { harness } from "../attached/support.ts";
import { serve } from "../support/serve.ts";
import { world } from "../support/world.ts";

test("the command line, the API and the tools refuse alike", async () => {
  const w = world();
  const [api, session] = [await serve(w), harness(w, "one")];

  const { error } = (await w.cli("status", "nope", "--json")).json;
  expect(await api.get("/plans/nope")).toEqual({ error });
  expect(await session.call("status", { plan: "nope" })).toBe(`NO_PLAN: ${error.message}`);

  expect(await session.call("plan", {})).toMatch(/^BAD_CALL: .*brief/s);
  expect(await session.call("constructor")).toMatch(/^BAD_CALL: .*hand_off/);
});
