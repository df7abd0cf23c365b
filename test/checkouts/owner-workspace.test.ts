import { expect, onTestFinished, test, vi } from "vitest";
import { Checkout } from "../../src/checkouts/held-checkout.ts";
import { OwnerWorkspace } from "../../src/worker/turns/owner-workspace.ts";
import { author, project } from "../git/fixtures.ts";

test("an owner's setup is still owed after a try that failed once the files were placed, and then no more", async () => {
  const { home, mirror, base } = await project();
  const context = { home, mirror, holder: mirror.holder, env: {}, agentFiles: [], confine: { mode: "off" } };
  const settings = { copy: [], setup: null, limits: { checkSeconds: 9 } };
  const plan = { id: "plan", edition: 1, tip: base, author, settings };
  const goal = { id: "G1", checkoutId: 1, snapshot: null };
  const workspace = new OwnerWorkspace(context);
  const setUp = vi.spyOn(Checkout.prototype, "setUp").mockRejectedValueOnce(new Error("Disk full"));
  onTestFinished(() => setUp.mockRestore());
  onTestFinished(() => workspace.release({ unreserve: true }));

  await expect(workspace.hold(plan, goal)).rejects.toThrow("Disk full");
  await workspace.hold(plan, goal);
  expect(setUp).toHaveBeenCalledTimes(2);
  await workspace.hold(plan, goal);
  expect(setUp).toHaveBeenCalledTimes(2);
});
