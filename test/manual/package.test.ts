// The package as npm packs it, away from the clone.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/world.ts";
import { linksOf, MANUAL } from "./pages.ts";

/** From a copy without scripts, since `prepare` would rebuild the program under the other tests. */
function pack({ root, env }, manifest) {
  const clone = join(root, "clone");
  const tracked = execFileSync("git", ["ls-files", "-z"], { encoding: "utf8" }).split("\0").filter(existsSync);
  for (const path of [...tracked, "dist"]) cpSync(path, join(clone, path), { recursive: true });
  writeFileSync(join(clone, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  const flags = ["--json", "--offline", "--no-update-notifier", `--pack-destination=${root}`];
  const [{ filename, files }] = JSON.parse(execFileSync("npm", ["pack", ...flags], { cwd: clone, env }));
  execFileSync("tar", ["-xzf", filename], { cwd: root });
  return { folder: join(root, "package"), paths: files.map(({ path }) => path) };
}

test("the package holds only what runs and its manual, and needs nothing but the dependencies that it declares", () => {
  const w = world();
  const manifest = JSON.parse(readFileSync("package.json", "utf8"));
  const { folder, paths } = pack(w, manifest);

  const tops = new Set(paths.map((path) => path.split("/")[0]));
  expect([...tops].sort()).toEqual([
    "CHANGELOG.md",
    "CONTRIBUTING.md",
    "README.md",
    "assets",
    "dist",
    "docs",
    "package.json",
    "schemas",
  ]);
  expect(paths.filter((path) => /\.(map|tsx?)$|\/\./.test(path))).toEqual([]);
  expect(paths).toContain("dist/web/index.html");
  expect(paths).toContain("dist/tree-sitter-bash.wasm");

  // Every link works in the package. Only pages below docs/ may point at the project's source, which is not packed.
  const unpacked = MANUAL.flatMap((page) =>
    linksOf(page)
      .filter(({ target }) => !paths.includes(target))
      .filter(({ target }) => !(page.startsWith("docs/") && /^(src|test|web|scripts|\.github)\//.test(target)))
      .map(({ url }) => `${page}: ${url}`),
  );
  expect(unpacked).toEqual([]);

  mkdirSync(join(folder, "node_modules"));
  for (const name of Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }))
    symlinkSync(resolve("node_modules", name), join(folder, "node_modules", name));
  const env = { ...w.env, TMPDIR: w.root };
  const steadyhand = (...args) =>
    execFileSync(join(folder, manifest.bin.steadyhand), args, { cwd: w.repo, env, encoding: "utf8", stdio: "pipe" });

  expect(steadyhand("demo")).toContain("Landed as");
  steadyhand("install", "claude");
  expect(existsSync(join(env.HOME, ".claude/skills/steadyhand-work/SKILL.md"))).toBe(true);
});
