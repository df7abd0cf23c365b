// What a queue with nothing to do asks of GitHub: the real item worker and client, on a clock that the test moves.

import { expect, test } from "vitest";
import { nextOfItem } from "../../src/core/items/next.ts";
import { createPlan } from "../../src/core/plan/create.ts";
import { DEFAULT_BUDGET, DEFAULT_LIMITS } from "../../src/core/plan/settings.ts";
import { HOUR, SECOND } from "../../src/core/time.ts";
import { openGitHub } from "../../src/delivery/forges/github.ts";
import { Intake } from "../../src/delivery/items/intake.ts";
import { ItemWorker } from "../../src/delivery/items/item-worker.ts";
import { storeOn } from "../../src/store/store.ts";
import { emptyDatabase } from "../simulation/database.ts";
import { newGitHubProject } from "./github.ts";

const [PULLS, HOURLY_LIMIT, POLL_MS, HOURS] = [50, 5000, 30 * SECOND, 4];

test("an idle queue of 50 pull requests stays under a tenth of the hourly limit, even if every 304 counted", async () => {
  let now = Date.parse("2026-01-01");
  const project = await newGitHubProject({ pageSize: 100, now: () => now });
  const db = emptyDatabase();
  const atNow = (run) => (work) => run((sql) => work(sql, now));
  const store = storeOn({ ...db, read: atNow(db.read), write: atNow(db.write) }, () => false);
  const branches = new Map();

  for (let index = 1; index <= PULLS; index++, now += 5 * SECOND) {
    const [id, tip] = [`plan-${index}`, String(index).padStart(40, "0")];
    const number = project.openIssue("mate", id, "");
    project.label("mate", number);
    const pull = project.openPull(id, tip);
    project.runCi([tip], () => null);
    branches.set(id, tip);
    const settings = { checks: [], limits: DEFAULT_LIMITS, roles: {} };
    const outline = { title: id, context: "", checks: [], goals: [] };
    const given = {
      id,
      repo: { id: "repo" },
      base: "base",
      settings,
      budget: DEFAULT_BUDGET,
      text: "",
      outline,
      branch: id,
    };
    await store.plans.create(() => ({
      entries: [],
      plan: { ...createPlan(given, now).plan, tip, phase: { kind: "done", at: now } },
    }));
    const issue = { key: `#${number}`, number, labelling: String(project.issue(number).events[0].id) };
    await store.items.create({ id, repoId: "repo", remote: "origin", plan: id, label: "agent", issue });
    const delivered = { commit: tip, pull: { number: pull.number, url: pull.html_url, base: "main" } };
    await store.items.commit(id, { type: "delivered", ...delivered, head: { remote: "origin", branch: id } });
    const state = await store.items.takeLease(id, "earlier");
    for (const { key, version } of nextOfItem(state))
      await store.items.commit(id, { type: "wrote", key, version, epoch: 1 });
  }

  const address = {
    apiUrl: `http://127.0.0.1:${project.port}/api/v3`,
    repository: project.repository,
    token: project.tokens.me,
  };
  const said = [];
  const progress = (text) => said.push(text);
  const forge = openGitHub({ ...address, signal: new AbortController().signal, progress });
  const tools = {
    store,
    holder: "worker",
    forge,
    git: { branches: async () => branches },
    pollMs: POLL_MS,
    progress,
    tell: progress,
  };
  const worker = new ItemWorker(tools);
  const intake = new Intake(tools, {
    repoId: "repo",
    label: "agent",
    atOnce: () => 2,
    keyOf: (number) => `#${number}`,
  });
  const runFor = async (ms) => {
    for (const end = now + ms; now < end; now += POLL_MS) {
      const items = await store.items.list({ unsettled: true });
      await worker.poll(items, now);
      await intake.takeIssues();
      for (const { id } of items) await worker.tend(id, "due");
    }
    const asked = project.requests.splice(0);
    return { all: asked.length, counted: asked.filter(({ status }) => status !== 304).length };
  };

  const [first, later] = [await runFor(HOUR), await runFor(HOURS * HOUR)];
  expect(said).toEqual([]);
  expect(first.counted).toBeLessThan(HOURLY_LIMIT / 10);
  // The sum in docs/forges.md.
  expect(later).toEqual({ all: HOURS * (2 * 120 + 2 * PULLS) + 7 * PULLS, counted: 0 });
  expect(later.all / HOURS).toBeLessThan(HOURLY_LIMIT / 10);

  // It is idle, and not deaf.
  project.editPull("mate", 2, { state: "closed" });
  forge.comments = () => Promise.reject(new Error("Its comment is not needed here."));
  await runFor(POLL_MS);
  expect((await store.items.read("plan-1")).item.phase.kind).toBe("closed");
});
