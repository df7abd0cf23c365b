// What is generated: the reference pages, and the licences of the bundled packages.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { licences } from "../../scripts/licences.mjs";
import { folder as folderWith } from "../config/folder.ts";
import { ROOT } from "./pages.ts";

test("the reference is written under a page's own words, and --check tells when it is stale", () => {
  const folder = folderWith({ "commands.md": "# Commands\n", "config.md": "# Config\n", "errors.md": "# Errors\n" });
  const reference = (...args: string[]) =>
    spawnSync(process.execPath, [join(ROOT, "scripts/reference.mjs"), folder, ...args], { encoding: "utf8" });
  const read = (name: string): string => readFileSync(join(folder, name), "utf8");
  const unpadded = (name: string): string => read(name).replace(/ +/g, " ");

  expect(reference()).toMatchObject({ status: 0 });
  expect(read("commands.md")).toMatch(/^# Commands\n.*### steer retry\n.*`--fresh`.*steadyhand steer retry G2/s);
  expect(read("commands.md")).not.toContain("demo-agent");
  expect(unpadded("config.md")).toContain("| `limits.rounds` | whole number | `3` | Reviews that end");
  expect(unpadded("errors.md")).toContain("| `NO_PLAN` | 2 | There is no such plan. |");
  expect(read("errors.md")).not.toContain("OFFLINE");
  expect(reference("--check")).toMatchObject({ status: 0 });

  const stale = read("config.md").replace("`3`", "`4`");
  writeFileSync(join(folder, "config.md"), stale);
  expect(reference("--check")).toMatchObject({ status: 1, stderr: expect.stringContaining("config.md is stale") });
  expect(read("config.md")).toBe(stale);
});

test("the licences are those of what the command and the page bundle, and not of the build's tools", async () => {
  const text = await licences();
  for (const name of ["commander", "react-dom", "@bomb.sh/tab"]) expect(text).toContain(`\n${name} `);
  expect(text).toContain(readFileSync(join(ROOT, "node_modules/commander/LICENSE"), "utf8").trim());
  expect(text).not.toMatch(/^(vitest|esbuild) \d/m);
});
