// A real agent in a chat, through `serve` and its API.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { world } from "../support/world.ts";
import { inOrder } from "./model/script.ts";
import { startModel } from "./model/server.ts";
import { realAgent } from "./programs.ts";

/** One pixel. */
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

test("claude sees an image, waits for a permission, and takes an adjustment in the same turn", async () => {
  const model = await startModel(inOrder());
  const w = world({ config: { agents: { claude: realAgent("claude", model) } } });
  const lamp = join(w.control, "lamp.txt");
  const api = await serve(w);
  const path = `/sessions/${(await api.post("/sessions", { agent: "claude", repo: w.repo })).json.id}`;
  const arrived = api.when(path, ({ turns }) => turns[0]?.adjustments[0]?.state === "arrived");
  const steps = inOrder(
    { shell: `echo lit > '${lamp}'` },
    arrived.then(() => ({ say: "It is lit." })),
  );
  model.script = (request) => (request.body.includes("Use the blue one.") ? { say: "It is blue." } : steps(request));

  const images = [{ mimeType: "image/png", data: PNG }];
  const { id } = (await api.post(`${path}/turns`, { text: "Light this lamp.", images })).json;
  const { permission } = await api.when(path, (session) => session.permission || session.activeTurnId === null);
  expect(permission.title).toContain("lamp.txt");
  expect(model.requests[0].body).toMatch(/"type":"image".*"media_type":"image\/png"/);
  expect(existsSync(lamp)).toBe(false);

  const option = permission.options.find(({ kind }) => kind === "allow_once").id;
  await api.post(`${path}/permissions/${permission.id}`, { option });
  await model.asked(({ results }) => results.length === 1);
  expect(readFileSync(lamp, "utf8")).toBe("lit\n");

  await api.post(`${path}/turns/${id}/adjust`, { text: "Use the blue one." });
  const { turns } = await api.when(path, ({ activeTurnId }) => activeTurnId === null);
  expect(turns).toMatchObject([{ id, state: "ended", adjustments: [{ state: "arrived" }] }]);
  const { items } = await api.get(`${path}/transcript`);
  const reply = items.flatMap(({ turn, kind, text }) => (turn === id && kind === "text" ? text : [])).join("");
  expect(reply).toMatch(/It is blue\.$/);
  await api.stop();
  expect(w.processes()).toEqual([]);
});
