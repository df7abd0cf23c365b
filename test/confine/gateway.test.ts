// A Hermes whose `acp` is a client of a shared gateway, and starts one with its own environment if none is running.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { CONFINEMENT, isRunning, world } from "../support/world.ts";

const START = `[ -f "$CONTROL/gateway.env" ] || {
  env > "$CONTROL/gateway.env"
  node -e 'const gateway = child_process.spawn(process.execPath, ["-e", "setTimeout(() => {}, 6e5)"], { detached: true, stdio: "ignore" });
    gateway.unref();
    console.log(String(gateway.pid))' > "$CONTROL/gateway.pid"
}`;

/** `ensure` is what `hermes gateway ensure` does. `acp` comes before the agent speaks. */
function hermesWorld({ ensure = `[ "$3" = --help ] || ${START}`, acp = START, mode = undefined } = {}) {
  const w = world({ roles: { owner: "hermes", reviewer: null } });
  const command = join(w.control, "hermes");
  const agent = `exec node '${inject("fixtures").agent}' "$CONTROL" hermes`;
  writeFileSync(
    command,
    `#!/bin/sh\nif [ "$1 $2" = "gateway ensure" ]; then\n${ensure}\nexit\nfi\n${acp}\n${agent}\n`,
    { mode: 0o755 },
  );
  w.configure({ agents: { hermes: { command } }, confine: mode && { mode } });
  return w;
}

test.each([undefined, "off"])(
  "the gateway outlives our session and has nothing of it, with the mode %s",
  async (mode) => {
    const w = hermesWorld({ mode });
    const { json } = await w.run();
    expect(json.status).toBe("done");
    const inherited = readFileSync(join(w.control, "gateway.env"), "utf8");
    expect(inherited).not.toMatch(/STEADYHAND_(SESSION|CONFINED_FROM)/);
    expect(w.lines("gateway.pid").map(Number).map(isRunning)).toEqual([true]);
    const said = { kind: "unconfined", text: expect.stringContaining('"hermes" runs its tools in a gateway') };
    expect(json.notices).toMatchObject(mode || CONFINEMENT === "none" ? [] : [said]);
  },
);

test("a build that has no gateway works as any other agent", async () => {
  const w = hermesWorld({ ensure: "exit 2", acp: "" });
  expect((await w.run()).json).toMatchObject({ status: "done", notices: [] });
});

test("the agent is not started while its gateway cannot be", async () => {
  const w = hermesWorld({ ensure: '[ "$3" = --help ] || exit 7' });
  await w.run();
  expect(JSON.stringify(await w.log())).toMatch(/gateway of the agent .{1,12} is not ready: .*exited with 7/);
  expect(existsSync(join(w.control, "gateway.env"))).toBe(false);
});

test.runIf(CONFINEMENT !== "none")("where confinement is required, neither it nor its gateway is started", async () => {
  const w = hermesWorld({ mode: "required" });
  await w.run();
  expect(JSON.stringify(await w.log())).toContain("which is not confined. Use another agent");
  expect(existsSync(join(w.control, "gateway.env"))).toBe(false);
});
