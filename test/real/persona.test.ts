// A real agent hears of a new persona in a chat that is already open.

import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { world } from "../support/world.ts";
import { startModel } from "./model/server.ts";
import { realAgent } from "./programs.ts";

test("claude's next request in an open chat carries the new name", async () => {
  const model = await startModel(() => ({ say: "Hello." }));
  const w = world({ config: { agents: { claude: realAgent("claude", model) } } });
  await w.cli("persona", "set", "--name", "Adalberta");
  const api = await serve(w);
  const path = `/sessions/${(await api.post("/sessions", { agent: "claude", repo: w.repo })).json.id}`;
  const say = async (text) => {
    const earlier = model.requests.length;
    await api.post(`${path}/turns`, { text });
    await api.when(path, ({ activeTurnId }) => activeTurnId === null);
    return model.requests[earlier].body;
  };
  expect(await say("Who are you?")).toContain("Your name is Adalberta.");

  await w.cli("persona", "set", "--name", "Květoslava", "--language", "cs");
  expect(await say("And now?")).toMatch(/Who are you\?.*Jmenuješ se Květoslava\..*And now\?/s);
  await api.stop();
  expect(w.processes()).toEqual([]);
});
