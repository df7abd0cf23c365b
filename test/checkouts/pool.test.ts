import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { bundling } from "../../scripts/build.mjs";
import { checkoutEnvironment } from "../../src/checkouts/environment.ts";
import { listCheckouts, removeCheckout } from "../../src/checkouts/pool.ts";
import { processTable } from "../../src/system/process-table.ts";
import { endStrays } from "../../src/system/processes.ts";
import { author, filesIn, project, sh, write } from "../git/fixtures.ts";
import { scratchFolder } from "../system/support.ts";

type World = Awaited<ReturnType<typeof project>>;

async function startHolder({ root, home, mirror, base }: World, step: "setup" | "work") {
  const outfile = join(root, "holder.mjs");
  const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
  sh(root, `ln -s '${here("../../node_modules")}' node_modules`);
  await build({
    entryPoints: [here("doomed-holder.ts")],
    outfile,
    bundle: true,
    packages: "external",
    banner: bundling.banner,
    format: "esm",
    platform: "node",
  });
  const holder = randomUUID().replaceAll("-", "");
  const child = spawn(process.execPath, [outfile, JSON.stringify({ home, repo: mirror.repo, base, holder, step })], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const kill = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(async () => {
    await kill();
    await endStrays(holder);
  });
  const stray = Number(String(await once(child.stdout, "data")));
  return { child, kill, stray, path: join(home, "checkouts/plan/work-1") };
}

describe("the pool", () => {
  test("a folder stays reserved until it is released with unreserve", async () => {
    const { placed, acquire } = await project();
    const first = await placed({ reservedFor: "G1" });
    await first.release();
    await first.release({ unreserve: true });
    expect(basename((await acquire({ reservedFor: "G2" })).path)).toBe("work-2");

    const again = await acquire({ reservedFor: "G1" });
    expect([again.path, again.holds("v1"), again.holds("v2")]).toEqual([first.path, true, false]);
    await again.release({ unreserve: true });
    const next = await acquire({ reservedFor: "G3" });
    expect([next.path, next.holds("v1")]).toEqual([first.path, false]);
  });

  test("holders that ask at once each get their own folder, slot and port", async () => {
    const { acquire } = await project();
    const all = await Promise.all([1, 2, 3, 4].map((n) => acquire({ reservedFor: `G${n}` })));
    expect(all.map(({ path }) => basename(path)).sort()).toEqual(["work-1", "work-2", "work-3", "work-4"]);
    expect(all.map(({ env }) => env.STEADYHAND_SLOT).sort()).toEqual(["1", "2", "3", "4"]);
    expect(new Set(all.map(({ env }) => env.PORT)).size).toBe(4);
  });

  test("a slot is unique across homes and is used again, with a port that is free", async () => {
    const { root, acquire } = await project();
    const first = await acquire();
    expect((await acquire({ home: join(root, "other") })).env.STEADYHAND_SLOT).toBe("2");
    const server = createServer().listen(Number(first.env.PORT), "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    await first.release();
    const { env } = await acquire();
    expect(env.STEADYHAND_SLOT).toBe("1");
    expect(env.PORT).not.toBe(first.env.PORT);
    expect(Number(env.PORT)).toBeLessThan(32768);
  });

  test("a fresh checkout starts empty and is deleted on release", async () => {
    const { placed, acquire, base } = await project();
    await (await placed({ purpose: "check" })).release();
    const fresh = await acquire({ purpose: "check", fresh: true });
    expect(sh(fresh.path, "ls -A")).toBe("");
    await fresh.fill({ head: base, author });
    await fresh.release();
    expect(existsSync(fresh.path)).toBe(false);
  });

  test("after a kill, the agent's files are there, and its processes and lock files are not", async () => {
    const world = await project();
    const { kill, stray, path } = await startHolder(world, "work");
    write(path, { "work.txt": "unsaved", "yarn.lock": "", ".git/index.lock": "", ".git/refs/heads/work.lock": "" });
    sh(`${path}.side/scratch`, 'for index in *; do echo torn > "$index"; touch "$index.lock"; done');
    await kill();
    const checkout = await world.acquire({ reservedFor: "G1" });
    expect([checkout.path, checkout.holds("v1"), processTable.find(stray)]).toEqual([path, true, null]);
    sh(path, "git add -A; git commit -qm x");
    expect(await world.changed(checkout)).toEqual(["added work.txt", "added yarn.lock"]);
  });

  test("a kill during setup leaves nothing that looks whole", async () => {
    const world = await project();
    const { kill, path } = await startHolder(world, "setup");
    write(path, { "node_modules/half": "" });
    await kill();
    const checkout = await world.acquire({ reservedFor: "G1" });
    expect([checkout.path, checkout.holds("v1")]).toEqual([path, false]);
    await checkout.fill({ head: world.base, author });
    expect(filesIn(path)).toEqual({ "a.txt": "a\n" });
  });

  test("a frozen holder keeps its folder, whose files never overtake its successor's", async () => {
    const world = await project();
    const { child, kill, stray, path } = await startHolder(world, "work");
    child.kill("SIGSTOP");
    const successor = await world.placed({ reservedFor: "G1" });
    expect(successor.path).not.toBe(path);
    expect(processTable.find(stray)).not.toBeNull();
    await kill();
    await successor.release();
    expect((await world.acquire({ reservedFor: "G1" })).path).toBe(successor.path);
    const older = await world.acquire({ reservedFor: "G1" });
    expect([older.path, older.holds("v1")]).toEqual([path, false]);
  });
});

describe("cleaning", () => {
  test("a checkout is removed only when it is idle and the mirror has its work", async () => {
    const { root, home, mirror, base, placed, acquire } = await project();
    const checkout = await placed({ reservedFor: "G1" });
    const { path } = checkout;
    const clean = (dryRun: boolean) => removeCheckout(home, mirror, "plan", path, { dryRun, base });
    write(root, { "outside/kept": "" });
    sh(path, `mkdir locked; head -c 100000 /dev/zero > locked/big; chmod 500 locked; ln -s '${root}/outside' link`);
    expect(await clean(false)).toBe("in_use");
    const [listed] = await listCheckouts(home, "plan");
    expect(listed).toMatchObject({ path, inUse: true, reservedFor: "G1" });
    expect(listed?.bytes).toBeGreaterThan(100_000);

    await checkout.release();
    expect(await clean(false)).toBe("only_copy");
    const again = await acquire({ reservedFor: "G1" });
    await again.snapshot(base);
    await again.release();
    expect(await clean(true)).toBe("removed");
    expect(await listCheckouts(home, "plan")).toMatchObject([{ path, inUse: false }]);
    expect(await clean(false)).toBe("removed");
    expect(await listCheckouts(home, "plan")).toEqual([]);
    expect(existsSync(join(root, "outside/kept"))).toBe(true);
  });

  test("work whose record cannot be read is neither given away nor removed", async () => {
    const { home, mirror, base, placed, acquire } = await project();
    const checkout = await placed({ reservedFor: "G1" });
    await checkout.release();
    write(checkout.path, { "work.txt": "", "../work-1.side/state.json": "{" });
    expect((await acquire({ reservedFor: "G2" })).path).not.toBe(checkout.path);
    expect(await removeCheckout(home, mirror, "plan", checkout.path, { dryRun: false, base })).toBe("only_copy");
  });

  test("a folder that is not one of the plan's checkouts is refused", async () => {
    const { home, mirror, repo, base } = await project();
    await expect(removeCheckout(home, mirror, "plan", repo, { dryRun: false, base })).rejects.toThrow("not a checkout");
  });
});

describe("the environment", () => {
  const where = { checkout: "/pool/work-1", slot: 3, port: 20150 };
  const added = { GIT_CEILING_DIRECTORIES: "/pool", STEADYHAND_SLOT: "3", PORT: "20150" };

  test("nothing leads back to the user's checkout or describes steadyhand's parent", () => {
    const kept = {
      HOME: "/u",
      CODEX_HOME: "/u/app/.codex",
      NEIGHBOUR: "/u/app-2",
      URL: "https://example.com/u/app",
      GIT_SSH_COMMAND: "ssh -4",
      npm_config_registry: "https://example.com",
    };
    const given = {
      ...kept,
      PATH: "/u/app/.venv/bin:/tools:/u/app/node_modules/.bin",
      PYTHONPATH: "/u/app",
      VIRTUAL_ENV: "/u/app/.venv",
      NODE_OPTIONS: "--require /u/app/.pnp.cjs",
      DATABASE: "sqlite:///u/app/dev.db",
      GIT_DIR: ".git",
      PWD: "/u",
      npm_execpath: "/tools/npm",
      npm_config_local_prefix: "/elsewhere",
      STEADYHAND_ROLE: "owner",
      NODE_TEST_CONTEXT: "child",
    };
    const env = checkoutEnvironment(given, { ...where, repository: "/u/app" });
    expect(env).toEqual({ ...kept, ...added, PATH: "/pool/work-1/.venv/bin:/tools" });
  });

  test.each([
    ["a.pth", "/u/app/src\n", false],
    ["__editable___a_finder.py", "MAPPING = {'a': '/u/app/a'}\n", false],
    ["a.pth", "/u/other/src\n", true],
  ])("a virtual environment elsewhere, with %s holding %j: kept is %s", (name, text, kept) => {
    const venv = scratchFolder();
    write(venv, { [`lib/python3.12/site-packages/${name}`]: text });
    const env = checkoutEnvironment(
      { VIRTUAL_ENV: venv, PATH: `${venv}/bin:/tools` },
      { ...where, repository: "/u/app" },
    );
    expect([env.VIRTUAL_ENV === venv, env.PATH?.includes(venv)]).toEqual([kept, kept]);
  });

  test("when the repository is the home folder, the user's tools stay", () => {
    const given = { HOME: "/u", CARGO_HOME: "/u/.cargo", PATH: "/u/.venv/bin:/u/.cargo/bin", VIRTUAL_ENV: "/u/.venv" };
    expect(checkoutEnvironment(given, { ...where, repository: "/u" })).toEqual({
      ...added,
      HOME: "/u",
      CARGO_HOME: "/u/.cargo",
      PATH: "/pool/work-1/.venv/bin:/u/.cargo/bin",
    });
  });
});
