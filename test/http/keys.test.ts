// A request with a key is carried out once, and a bad one is told of in plain words.

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve, withChatAgents } from "../support/serve.ts";
import { ONE_GOAL, world } from "../support/world.ts";

test("every route that changes something describes its key", async () => {
  const { paths } = await (await serve(world())).get("/openapi.json");
  const keyless = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(
        ([method, { requestBody }]) =>
          method !== "get" && !requestBody?.content["application/json"].schema.properties.key,
      )
      .map(() => path),
  );
  expect(keyless).toEqual(["/api/login", "/api/persona/preview"]);
});

test("a key makes one plan and one chat, when sent at once and after a restart", async () => {
  const w = withChatAgents(world());
  let api = await serve(w);
  const both = () =>
    Promise.all([
      api.post("/plans", { repo: w.repo, brief: ONE_GOAL, key: "k" }),
      api.post("/sessions", { repo: w.repo, agent: "chat", key: "k" }),
    ]).then((answers) => answers.map(({ status, json }) => [status, json.id]));

  const [first, second] = await Promise.all([both(), both()]);
  await api.stop("SIGKILL");
  api = await serve(w);
  expect([second, await both()]).toEqual([first, first]);
  expect(first[0]).toEqual([201, "greet"]);
  expect([(await api.get("/plans")).items.length, (await api.get("/sessions")).items.length]).toEqual([1, 1]);

  const other = await api.post("/plans", { repo: w.repo, brief: `${ONE_GOAL}\nMore.`, key: "k" });
  expect([other.status, other.json.error.code]).toEqual([409, "KEY_REUSED"]);
});

test("a late repeat does not undo what came after it, and a refusal does not use up a key", async () => {
  const w = world();
  const api = await serve(w);
  const tip = { repo: w.repo, text: "Use pnpm.", key: "add" };
  const { json: added } = await api.post("/tips", tip);
  const remove = () => api.request("DELETE", `/tips/${added.id}?repo=${w.repo}`, { key: "remove" });
  expect([(await remove()).status, (await remove()).status]).toEqual([200, 200]);
  expect((await api.post("/tips", tip)).json).toEqual(added);
  expect((await api.get(`/tips?repo=${w.repo}`)).items).toEqual([]);

  const name = (name) => api.post("/persona", { name, key: name });
  for (const each of ["Ada", "Bo", "Ada"]) expect((await name(each)).json.persona.name).toBe(each);
  expect((await api.get("/persona")).persona.name).toBe("Bo");

  const note = () => api.post("/plans/greet/note", { text: "Later.", key: "note" });
  expect((await note()).status).toBe(404);
  await api.post("/plans", { repo: w.repo, brief: ONE_GOAL });
  expect([(await note()).json.revision, (await note()).json.revision]).toEqual([2, 2]);
});

test("a bad field is named with what is wrong, and a path may start with ~/", async () => {
  const w = world();
  const api = await serve(w);
  const refusal = async (path, body) => (await api.post(path, body)).json.error;
  expect(await refusal("/plans", { repo: "shop" })).toEqual({
    code: "BAD_USAGE",
    message: '"repo" must be a full path, or one that starts with "~/". "brief" is missing.',
    fields: [
      { field: "repo", kind: "path" },
      { field: "brief", kind: "missing" },
    ],
  });
  expect((await refusal("/plans", [])).message).toBe("The request must be of type object.");

  symlinkSync(w.repo, join(w.env.HOME, "shop"));
  expect((await api.post("/plans", { repo: " ~/shop ", brief: ONE_GOAL })).json.repo).toBe(w.repo);
  expect((await refusal("/plans/greet/accept", { budget: { maxTokens: 1.5, maxCost: 0, until: "7" } })).message).toBe(
    '"budget.maxTokens" must be a whole number. "budget.maxCost" must be more than 0. ' +
      '"budget.until" must be a time on the 24-hour clock, such as "07:30".',
  );
});
