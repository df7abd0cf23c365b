// A user's clone of a project on a forge, and a teammate's. The user's requests pass a proxy, which can kill their process.

import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { openSqlite } from "../../src/system/sqlite.ts";
import { world } from "../support/world.ts";

export const goalFor = (file) => `## Goal: Write ${file}\n\nCheck: \`grep -q agent ${file}\`\n`;

/** It does what its goal says, in the few ways that these tests ask for. */
export async function owner(t) {
  const goal = t.prompt.slice(t.prompt.search(/^## Goal G\d+: /m));
  const [, file] = /^## Goal G\d+: Write (\S+)/.exec(goal) ?? [];
  if (file === "asks.txt" && !goal.includes("Use blue")) return t.report("blocked", "Which colour?");
  if (file === "slow.txt") await t.gate("slow");
  if (file) t.write(file, file === "sloppy.txt" ? "agent TODO\n" : "agent\n");
  else if (goal.includes("Resolve each conflict")) t.write("shared.txt", "agent and mate\n");
  else if (goal.includes("sloppy.txt has a TODO")) t.write("sloppy.txt", "agent\n");
  else for (const [, wanted] of goal.matchAll(/Add ([\w-]+\.txt)/g)) t.write(wanted);
  return t.call("report", {
    status: "done",
    summary: "Written, @mate. Fixes #99.",
    commitMessage: "Write it\n\nFor @mate. Fixes #99.",
  });
}

const planner = (t) =>
  t.propose([
    {
      title: "Write planned.txt",
      objective: "As reported.",
      criteria: [{ text: "It is there.", check: "test -f planned.txt" }],
    },
  ]);

async function proxyTo(port) {
  const proxy = { writes: [], kills: 0, kill: null };
  const tried = new Set();
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => null);
    if (!body) return;
    const { method, url: path, headers } = request;
    const isWrite = method !== "GET" && !/upload-pack|graphql/.test(path);
    const write = `${method} ${path} ${body.subarray(0, 150)}`;
    const kill = async () => {
      proxy.kills++;
      await proxy.kill();
      response.destroy();
    };
    // Each write is cut short twice: before the forge has it, and after it is made but before the answer arrives.
    if (isWrite && proxy.kill && !tried.has(write)) return tried.add(write) && kill();
    if (isWrite) proxy.writes.push(`${method} ${path}`);
    const forwarded = send({ host: "127.0.0.1", port, method, path, headers, agent: false }, async (answer) => {
      const whole = await buffer(answer).catch(() => "");
      if (isWrite && proxy.kill) await kill();
      else response.writeHead(answer.statusCode, answer.headers).end(whole);
    });
    forwarded.on("error", () => response.destroy()).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return Object.assign(proxy, { host: `127.0.0.1:${server.address().port}` });
}

/**
 * After a kill, the next worker waits ten seconds for a write to show. The proxy leaves none under way, so that wait is
 * cut short here, and a worker that did not look for its write first would double it all the sooner.
 */
function ageDoubts(home) {
  const path = join(home, "store.db");
  const db = openSqlite(path, { timeout: 60_000 });
  db.function("aged", (state) => state.replace(/"since":\d+/g, '"since":0'));
  db.exec(`update items set state = aged(state) where state like '%"since":%'`);
  db.close();
}

/** The user's git has no credentials: the token is all that they have. */
export async function team(project, { files = {}, config = {}, env = {}, as = "me", ...options } = {}) {
  const proxy = await proxyTo(project.port);
  const entry = {
    kind: project.kind,
    ...(project.kind === "github" && { apiUrl: `http://${proxy.host}${project.apiPath}` }),
    tokenEnv: "OUR_KEY",
    pollSeconds: 1,
  };
  const settings = { forges: { [proxy.host]: entry }, ...config };
  const w = world({
    files: { "shared.txt": "old\n", ...files },
    roles: { planner: "c" },
    config: settings,
    env: { OUR_KEY: project.tokens[as], ...env },
    owner,
    planner,
    ...options,
  });
  w.git("push", "-q", project.pushUrl(), "main");
  await project.ready();
  w.git("remote", "add", "origin", `http://${proxy.host}/${project.repository}.git`);
  const theirs = join(w.root, "mate");
  w.git("clone", "-q", project.pushUrl(), theirs);
  const mate = (...args) =>
    w.git("-C", theirs, "-c", "user.name=Mate", "-c", "user.email=mate@example.invalid", ...args);

  const t = {
    ...w,
    project,
    proxy,
    settings,
    /** Git in the teammate's clone, which is brought up to date first. */
    remote: (...args) => mate("fetch", "-q") || mate(...args),
    matePushes(branch, contents) {
      t.remote("switch", "-q", "--detach", `origin/${branch}`);
      w.write(Object.fromEntries(Object.entries(contents).map(([path, text]) => [join("../mate", path), text])));
      mate("add", "-A");
      mate("commit", "-qm", "By the mate");
      mate("push", "-q", "origin", `HEAD:refs/heads/${branch}`);
      return mate("rev-parse", "HEAD");
    },
    async labelled(by, title, body) {
      const number = await project.openIssue(by, title, body);
      await project.label("mate", number);
      return number;
    },
    /** Runs `queue --once` to its end, and again after each kill. */
    async queue({ kills = false, args = [] } = {}) {
      for (;;) {
        const run = w.start(["queue", "--label", "agent", "--once", "--json", ...args]);
        proxy.kill = kills ? () => run.child.kill("SIGKILL") && once(run.child, "exit") : null;
        const aging = kills && proxy.kills > 0 ? setInterval(ageDoubts, 200, w.home) : undefined;
        const result = await run.result;
        clearInterval(aging);
        proxy.kill = null;
        if (kills && result.signal === "SIGKILL") continue;
        expect(result.code, result.stdout + result.stderr).toBe(0);
        return result;
      }
    },
    /** CI's one job fails where a file has a TODO. */
    async runCi() {
      const commits = [t.remote("rev-parse", "origin/main"), ...(await project.pulls()).map(({ commit }) => commit)];
      await project.runCi(commits, (commit) => {
        const file = t
          .remote("ls-tree", "--name-only", commit)
          .split("\n")
          .find((path) => path.endsWith(".txt") && mate("show", `${commit}:${path}`).includes("TODO"));
        return file ? `${file} has a TODO. ${project.tokens.me}` : null;
      });
    },
  };
  return t;
}

/** As `until`, but seldom, since each look costs a forge much more than a look at a file. */
export async function untilForge(probe) {
  for (;;) {
    const value = await probe();
    if (value) return value;
    await sleep(200);
  }
}

/** Forges keep times in whole seconds. */
export const nextSecond = () => sleep(1050 - (Date.now() % 1000));
