// The real agent programs under confinement, as a user who is not root.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import which from "which";
import { loginFolder } from "../../src/agents/login.ts";
import { PRESETS } from "../../src/agents/presets/index.ts";
import { confined } from "../confine/support.ts";
import { ONE_GOAL, world } from "../support/world.ts";
import { inOrder } from "./model/script.ts";
import { startModel } from "./model/server.ts";
import { realAgent } from "./programs.ts";

/** Root gives up its id and all its rights, and keeps its files. */
const via = process.getuid() === 0 ? [which.sync("unshare"), "--map-user=1000", "--map-group=1000"] : [];
const LOGIN = '{ "OPENAI_API_KEY": null }\n';

confined.each(["claude", "codex", "opencode", "gemini"] as const)(
  "%s finishes a goal, has its calls recorded, resumes its session and keeps a refreshed login",
  async (vendor) => {
    const model = await startModel((request) => (request.prompt.includes("Go ahead.") ? second : first)(request));
    const agent = realAgent(vendor, model);
    const w = world({ roles: { owner: vendor, reviewer: null }, config: { agents: { [vendor]: agent } } });
    const login = join(loginFolder(PRESETS[vendor], agent.env), PRESETS[vendor].login.file);
    mkdirSync(dirname(login), { recursive: true });
    writeFileSync(login, "{}");
    // As a refresh does it: a new file takes the old one's place.
    const refresh = `echo '${LOGIN.trim()}' > ${login}.new && mv ${login}.new ${login}`;
    const first = inOrder(
      { shell: `node -p 'process.getuid()' > hello.txt; touch ${w.repo}/mistake; ${refresh}` },
      { tool: "report", input: { status: "blocked", summary: "May I go on?" } },
    );
    const second = inOrder({ tool: "report", input: { status: "done", summary: "Wrote the greeting." } });

    const run = await w.start(["run", "-", "--json"], { input: ONE_GOAL, via }).result;
    expect(run.json.status, run.stderr).toBe("needs_you");
    expect(readFileSync(login, "utf8")).toBe(LOGIN);
    expect((await w.start(["answer", "Go ahead."], { via }).result).code).toBe(0);
    const { json, stderr } = await w.start(["resume", "--json"], { via }).result;

    expect(json, stderr).toMatchObject({ status: "done", confinement: "bubblewrap" });
    expect(Number(w.git("show", `${json.branch}:hello.txt`))).toBeGreaterThan(0);
    expect(existsSync(join(w.repo, "mistake"))).toBe(false);
    const dataOf = async (wanted) => (await w.log()).filter(({ kind }) => kind === wanted).map(({ data }) => data);
    expect((await dataOf("turn.called")).map(({ call }) => call.status)).toEqual(["blocked", "done"]);
    expect((await dataOf("session.opened")).map(({ resumed }) => resumed)).toEqual([false, true]);
  },
);
