// An origin that hangs, asks for a password, or forgets what no ref names.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createWebServer } from "node:http";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/world.ts";
import { briefOf, team } from "./team.ts";

async function portOf(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

test("an origin that takes the connection and says nothing is given up, and no git is left waiting", async () => {
  const w = await team();
  const port = await portOf(createServer((socket) => socket.on("error", () => {}).resume()));
  w.git("remote", "set-url", "origin", `git://127.0.0.1:${port}/app.git`);
  const { json } = await w.queue(briefOf("One", 1));
  expect(json.error).toMatchObject({ code: "NO_ORIGIN", message: expect.stringContaining("does not answer") });
  expect(w.processes()).toEqual([]);
});

test("a token in a clone's address stays out of the reason that a worker stores", async () => {
  const w = await team();
  const port = await portOf(
    createWebServer((_, response) => response.writeHead(401, { "www-authenticate": "Basic" }).end()),
  );
  await w.queue(briefOf("One", 1));
  const machine = w.machine("one");
  w.git("config", "-f", `${machine.home}/.gitconfig`, `url.http://hunter2@127.0.0.1:${port}/.insteadOf`, w.origin);
  await machine.worker({ env: { HOME: machine.home } });
  const report = await until(async () =>
    (await w.sql("select * from workers")).map((row) => JSON.stringify(row)).find((row) => row.includes("failed")),
  );
  expect(report).toContain(`127.0.0.1:${port}`);
  expect(report).not.toContain("hunter2");
});

test("a cleaned plan can be exported anywhere after the origin has pruned its snapshots", async () => {
  const w = await team({ roles: { reviewer: "b" } });
  await w.run(briefOf("Two", 2));
  await w.cli("clean");
  w.atOrigin("reflog", "expire", "--expire=now", "--all");
  w.atOrigin("gc", "--prune=now");
  const { code, stderr } = await w.machine("one").start(["export", "two", `${w.root}/exported`]).result;
  expect([code, stderr]).toEqual([0, ""]);
});

test("no snapshot that reaches the origin holds a secret", async () => {
  const secret = "Zq81LmTx0vB7nK4sWd93";
  const w = await team({
    env: { API_KEY: secret },
    owner: (t) => t.sh(t.n === 1 ? "echo $API_KEY > key; echo > G1" : "rm key"),
  });
  expect((await w.run(briefOf("One", 1))).json.goals).toMatchObject([{ status: "done", counters: { turns: 2 } }]);
  expect(w.atOrigin("cat-file", "--batch-all-objects", "--batch")).not.toContain(secret);
});

test("the content of LFS files travels through the origin, that of an unpushed base too", async () => {
  const w = await team({ owner: (t) => t.sh("echo more >> data.csv; echo > G1") });
  w.git("lfs", "install", "--skip-repo");
  w.git("lfs", "track", "*.csv");
  w.commit({ "data.csv": "first\n" });
  await w.queue(briefOf("One", 1));
  const machine = w.machine("one");
  await machine.worker();
  await w.logged("plan.done");
  const clone = machine.clone();
  expect((await machine.start(["merge"], { cwd: clone }).result).code).toBe(0);
  expect(readFileSync(`${clone}/data.csv`, "utf8")).toBe("first\nmore\n");
});
