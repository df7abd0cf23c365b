// The routes about this machine: its agents, the repositories that it has worked in, and the workers beside it.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { chooseRoles } from "../agents/catalog.ts";
import { type AgentView, requireAgent, resetAgent, viewAgent } from "../app/agents/agents.ts";
import { repositoryIfAny } from "../app/process/context.ts";
import type { LongRunning } from "../app/process/long-running.ts";
import { configFolder } from "../config/folders.ts";
import { loadHomeConfig } from "../config/load.ts";
import { viewWorker } from "../core/capacity/workers.ts";
import type { Roles } from "../core/plan/settings.ts";
import type { Host } from "../worker/host.ts";
import { PAGING, pageOf } from "./paging.ts";
import type { Route } from "./router.ts";
import { AGENT, list, WORKER } from "./schemas.ts";

const RECENT = 100;

export function addMachine(route: Route, { context, store, host }: LongRunning): void {
  route(
    "GET /agents",
    { summary: "Each agent, with its login's state and usage.", query: PAGING, answer: list(AGENT) },
    ({ query }) => {
      const names = host().agents.map(({ name }) => name);
      return pageOf(names, query, viewer(host()));
    },
  );
  route(
    "POST /agents/:name/reset",
    { summary: "Forgets that an agent was limited or signed out.", answer: AGENT },
    async ({ name }) => {
      await resetAgent(host(), requireAgent(host(), name));
      return viewer(host())(name);
    },
  );
  route(
    "GET /workers",
    {
      summary: "Each worker that stands by, with its load and when it was last seen.",
      query: PAGING,
      answer: list(WORKER),
    },
    async ({ query }) => {
      const workers = new Map((await store.workers.list()).map((worker) => [worker.id, viewWorker(worker)]));
      return pageOf([...workers.keys()], query, async (id) => workers.get(id));
    },
  );
  route(
    "GET /repos",
    {
      summary:
        "The repository that the server was started in, and those of recent plans and sessions. `path` is a package's where its own steadyhand.json counts.",
      query: PAGING,
      answer: list(z.object({ id: z.string(), path: z.string() })),
    },
    async ({ query }) => {
      const here = await repositoryIfAny(context, store).catch(() => null);
      const [plans, sessions] = await Promise.all([store.plans.ids(), store.sessions.ids({ busy: false })]);
      const recent = await Promise.all([
        ...plans.slice(0, RECENT).map(async (id) => (await store.plans.read(id)).plan),
        ...sessions.slice(0, RECENT).map(async (id) => (await store.sessions.read(id)).session),
      ]);
      const started = here ? [{ repo: here, settings: { folder: configFolder(here.path, context.cwd) } }] : [];
      const folders = [...started, ...recent].map(
        ({ repo, settings }) => [join(repo.path, settings.folder ?? ""), repo.id] as const,
      );
      const ids = new Map(folders.filter(([path]) => existsSync(path)));
      return pageOf([...ids.keys()], query, async (path) => ({ id: ids.get(path), path }));
    },
  );
}

function viewer(host: Host): (name: string) => Promise<AgentView> {
  let roles: Roles | null = null;
  let reserve: number | undefined;
  try {
    const config = loadHomeConfig(host.home);
    reserve = config.budget.reserve;
    roles = chooseRoles(host.agents, config.roles);
  } catch {} // with a bad config or no agent there are no roles to show, and making a plan says why
  return (name) => viewAgent(host, requireAgent(host, name), roles, reserve);
}
