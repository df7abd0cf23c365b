import { expect, test } from "vitest";
import { to, webhook } from "../notify/support.ts";
import { briefOf, team } from "./team.ts";

test("a plan that no worker can take is told of, and so is its end once one can", async () => {
  const hook = await webhook();
  const w = await team({ config: { notify: { targets: { phone: to(hook) } } } });
  const withoutOwner = ({ agents: { a: _, ...agents }, notify }) => ({ agents, notify, roles: { owner: "b" } });
  await w.machine("unfit", withoutOwner).worker();
  await w.queue(briefOf("Two", 2));
  await hook.took(1);
  expect(hook.taken()).toMatchObject([
    { kind: "wait", plan: "two", until: null, text: expect.stringContaining('no agent named "a"') },
  ]);
  await w.machine("fit").worker();
  await hook.took(2);
  expect(hook.kinds()).toEqual(["wait", "done"]);
});
