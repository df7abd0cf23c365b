import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { initRepoConfig } from "../../src/config/init.ts";
import { loadRepoConfig } from "../../src/config/load.ts";
import { folder } from "./folder.ts";

function repository(files: Record<string, string>): string {
  const root = folder(files);
  execFileSync("git", ["init", "--quiet"], { cwd: root });
  return root;
}

test("writes what it detects, in a file that loads", () => {
  const root = repository({ "go.mod": "", "go.sum": "", ".env": "A=1", ".gitignore": ".env" });
  const detected = { setup: "go mod download", copy: [".env"], checks: ["go test ./..."], guard: [] };
  expect(initRepoConfig(root, { force: false })).toEqual({ path: `${root}/steadyhand.json`, config: detected });
  expect(loadRepoConfig(root)).toMatchObject(detected);
});

test.each<[string, Record<string, string>]>([
  ["is not ignored", { ".env": "A=1", ".gitignore": "!.env" }],
  ["is a folder", { ".env/pyvenv.cfg": "", ".gitignore": ".env" }],
])("does not copy a .env that %s", (_, files) => {
  expect(initRepoConfig(repository(files), { force: false }).config).toHaveProperty("copy", []);
});

test("replaces an existing file only when forced", () => {
  const root = repository({ "steadyhand.json": '{ "setup": "mine" }' });
  expect(() => initRepoConfig(root, { force: false })).toThrow(expect.objectContaining({ code: "FILE_EXISTS" }));
  expect(loadRepoConfig(root).setup).toBe("mine");
  initRepoConfig(root, { force: true });
  expect(loadRepoConfig(root).setup).toBeUndefined();
});
