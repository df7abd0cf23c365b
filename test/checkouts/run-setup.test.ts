import { describe, expect, test } from "vitest";
import { stepsOf } from "../../src/checkouts/setup-conditions.ts";
import { author, filesIn, project, runner, sh } from "../git/fixtures.ts";

test.each([
  ["npm ci && npm run build", { install: "npm ci", rest: "npm run build" }],
  [
    " pnpm install --frozen-lockfile&&a 2>&1 | b && c\n",
    { install: "pnpm install --frozen-lockfile", rest: "a 2>&1 | b && c" },
  ],
  ["npm ci", null],
  ["npm ci && a || b", null],
  ["npm ci && a; b", null],
  ["npm ci && a\nb", null],
  ["npm ci && a &", null],
  ["npm ci &&", null],
  ["cd web && npm ci && a", null],
  ["export A=1 && a", null],
])("the steps of %j are %j", (command, steps) => {
  expect(stepsOf(command)).toEqual(steps);
});

describe("a setup that installs and then builds", () => {
  const BUILD = "mkdir dist && cp a.txt dist";

  async function building(build = BUILD, install = "mkdir node_modules && echo x > node_modules/x") {
    const { base, acquire, commit } = await project({ "package-lock.json": "{}", "a.txt": "a\n" });
    const checkout = await acquire({ purpose: "check" });
    const real = runner(checkout).run;
    const ran = [];
    const run = (command) => {
      ran.push(command === "npm ci" ? "install" : "build");
      return real(command === "npm ci" ? install : command);
    };
    const stepsRun = () => ran.splice(0).join(" ");
    const prepare = async (change, terms = {}) => {
      await checkout.fill({ head: await commit(base, change), author });
      await checkout.setUp(`npm ci && ${build}`, run, terms);
      return stepsRun();
    };
    await prepare({});
    return { checkout, prepare, stepsRun };
  }

  test("builds again for other source, and installs again only for other dependencies or conditions", async () => {
    const { checkout, prepare } = await building();
    expect(await prepare({})).toBe("");
    for (const text of ["b\n", "c\n"]) {
      expect(await prepare({ "a.txt": text })).toBe("build");
      expect(filesIn(checkout.path)).toMatchObject({ "dist/a.txt": text, "node_modules/x": "x\n" });
    }
    expect(await prepare({ "a.txt": "c\n" }, { occasion: "another" })).toBe("build");
    expect(await prepare({}, { conditions: "other" })).toBe("install build");
    expect(await prepare({ "package-lock.json": "[]" }, { conditions: "other" })).toBe("install build");
  });

  test("keeps nothing of the last build, also among the packages", async () => {
    const { checkout, prepare } = await building(`${BUILD} && touch node_modules/built-$(cat a.txt)`);
    expect(await prepare({ "a.txt": "b\n" })).toBe("build");
    expect(sh(checkout.path, "ls node_modules")).toBe("built-b\nx");
  });

  test.each([
    ["cp a.txt node_modules/built", "built", "build"],
    ["cp a.txt node_modules/x", "x", "install build"],
  ])("builds again if all that the build does is `%s`", async (build, file, steps) => {
    const { checkout, prepare } = await building(build);
    expect(await prepare({ "a.txt": "b\n" })).toBe(steps);
    expect(filesIn(checkout.path)[`node_modules/${file}`]).toBe("b\n");
  });

  test("keeps all that a second step has installed in a folder of its own", async () => {
    const { prepare } = await building("mkdir .venv && touch .venv/y");
    expect(await prepare({ "a.txt": "b\n" })).toBe("");
  });

  test("keeps the packages after a build that failed", async () => {
    const { prepare } = await building(`grep -q good a.txt && ${BUILD}`);
    expect(await prepare({})).toBe("build");
    expect(await prepare({ "a.txt": "good" })).toBe("build");
    expect(await prepare({ "a.txt": "good" })).toBe("");
  });

  test.each([
    ["the build changes a package's file", `${BUILD} && cat a.txt >> node_modules/x`, undefined, "install build"],
    ["the build deletes a package's file", `${BUILD} && rm node_modules/x`, undefined, "install build"],
    ["the install builds too", BUILD, "mkdir node_modules lib && cp a.txt lib", "install build"],
    ["the packages lie outside the checkout", BUILD, "mkdir a.egg-info", "install build"],
    ["the install fails", BUILD, "false", "install"],
  ])("installs again if %s", async (_, build, install, steps) => {
    const { prepare } = await building(build, install);
    expect(await prepare({ "a.txt": "b\n" })).toBe(steps);
  });

  test.each([
    ["echo spoilt > dist/a.txt", "build"],
    ["echo spoilt > node_modules/x", "install build"],
  ])("after a check has run `%s`, a scrub has to %s", async (check, steps) => {
    const { checkout, stepsRun } = await building();
    const ready = filesIn(checkout.path);
    sh(checkout.path, check);
    await checkout.scrub();
    expect([stepsRun(), filesIn(checkout.path)]).toEqual([steps, ready]);
  });
});

describe("when an owner's checkout is taken up again", () => {
  const WRITES = "ls > new.txt && ls > a.txt && ls > b.txt";

  async function resumed(setup, work) {
    const { placed, acquire, changed } = await project({ "a.txt": "a\n", "b.txt": "b\n" });
    const first = await placed({ reservedFor: "G1" });
    await first.setUp(setup, runner(first).run, { conditions: "old" });
    sh(first.path, work);
    await first.release();
    const checkout = await acquire({ reservedFor: "G1" });
    const { ran, run } = runner(checkout);
    await checkout.setUp(setup, run, { conditions: "new" });
    return { ran, files: filesIn(checkout.path), changes: await changed(checkout) };
  }

  test("a setup that passed does not write over the owner's work, whatever the conditions", async () => {
    const { ran, files, changes } = await resumed(WRITES, "echo owner > a.txt");
    expect([ran, files["a.txt"], changes]).toEqual([[], "owner\n", ["modified a.txt"]]);
  });

  test("one that failed runs again, and what only it has written does not land", async () => {
    const { ran, changes } = await resumed(`${WRITES} && test -f mended`, "touch mended");
    expect([ran.length, changes]).toEqual([1, ["added mended"]]);
  });
});
