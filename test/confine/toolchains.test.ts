// Real toolchains, confined, with no setting. Each dependency is a local file, so no registry is asked.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import which from "which";
import { chromiumPath } from "../web/chromium.mjs";
import { briefWith, changeTools, confined, homeWorld } from "./support.ts";

const ask = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();

/** `needs` are programs of this machine. The owner runs the check too. */
function project({ skip }, { needs = [], ...options }) {
  const missing = needs.filter((name) => !which.sync(name, { nothrow: true }));
  skip(missing.length > 0, `${missing} is not installed`);
  const w = homeWorld({
    ...options,
    owner: (t) => t.sh('touch hello.txt; sh -ec "$CHECK"'),
  });
  changeTools(w, { more: needs });
  return Object.assign(w, {
    sh: (script) => execFileSync("sh", ["-ec", script], { cwd: w.repo, env: w.env, stdio: "pipe" }),
    async prove(check) {
      w.commit({});
      w.env.CHECK = check;
      const { json, stderr } = await w.run(briefWith(check));
      expect(json, stderr).toMatchObject({ status: "done", confinement: "bubblewrap", notices: [] });
      expect(await w.kinds()).not.toContain("turn.failed");
      expect(w.git("diff", "--name-only", "main", json.branch)).toBe("hello.txt");
    },
  });
}

const NODE_PROJECT = {
  ".gitignore": "node_modules\n",
  "package.json": {
    name: "app",
    scripts: { test: "node -e 'require(\"dep\")'" },
    dependencies: { dep: "file:dep-1.0.0.tgz" },
  },
  "dep/package.json": { name: "dep", version: "1.0.0" },
  "dep/index.js": "",
};
const OFFLINE = { npm_config_offline: "true", npm_config_update_notifier: "false", npm_config_audit: "false" };

confined("npm installs and tests, through the user's cache", async (context) => {
  const w = project(context, { files: NODE_PROJECT, env: OFFLINE });
  w.sh("npm pack ./dep; npm install; rm -r node_modules ~/.npm/_cacache");
  await w.prove("npm test");
  expect(existsSync(join(w.root, ".npm/_cacache"))).toBe(true);
});

confined("pnpm installs and tests", async (context) => {
  const w = project(context, { needs: ["pnpm"], files: NODE_PROJECT, env: OFFLINE });
  w.sh("npm pack ./dep; pnpm install; rm -r node_modules");
  await w.prove("pnpm test");
});

confined("Cargo builds and tests", async (context) => {
  const files = {
    ".gitignore": "target\n",
    "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\nedition = "2021"\n',
    "src/lib.rs": "#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n",
  };
  const w = project(context, { needs: ["cargo", "cc", "ld"], files, env: { CARGO_NET_OFFLINE: "true" } });
  // The toolchain itself, since rustup's stand-in for it would look in the world's home folder.
  w.env.PATH = `${ask("rustc", "--print", "sysroot")}/bin:${w.env.PATH}`;
  w.sh("cargo generate-lockfile");
  await w.prove("cargo test");
});

confined("Python makes an environment, installs into it and tests", async (context) => {
  const files = {
    ".gitignore": ".venv\n",
    "requirements.txt": "./dep-1.0-py3-none-any.whl\n",
    "test_dep.py": "import dep, unittest\nclass T(unittest.TestCase):\n  def test(self): self.assertTrue(dep.OK)\n",
    "dep/dep.py": "OK = True\n",
    "dep/dep-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n",
    "dep/dep-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "dep/dep-1.0.dist-info/RECORD": "",
  };
  const w = project(context, {
    needs: ["python3"],
    files,
    env: { PIP_NO_INDEX: "1", PIP_DISABLE_PIP_VERSION_CHECK: "1" },
  });
  const python = ask("python3", "-c", "import sys; print(sys.executable)");
  rmSync(join(w.env.PATH, "python3"));
  symlinkSync(python, join(w.env.PATH, "python3"));
  w.sh("cd dep; python3 -m zipfile -c ../dep-1.0-py3-none-any.whl *; cd ..; rm -r dep");
  await w.prove("python -m unittest");
});

confined("Chromium shows a page from a server on $PORT", async (context) => {
  const script = `
    const flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
      "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []), "--dump-dom", "http://127.0.0.1:" + process.env.PORT];
    require("node:http")
      .createServer((_, response) => response.setHeader("content-type", "text/html").end("<script>document.write(6 * 7)</script>"))
      .listen(process.env.PORT, "127.0.0.1", () =>
        require("node:child_process").execFile(process.env.CHROMIUM, flags, (error, page) => {
          console.log(error ?? page);
          process.exit(page.includes("42") ? 0 : 1);
        }));`;
  const w = project(context, {
    needs: ["id"],
    has: { ".config/other": "" },
    files: { "page.cjs": script },
    env: { CHROMIUM: chromiumPath() },
  });
  await w.prove("node page.cjs");
  expect(readdirSync(join(w.root, ".config"))).toEqual(["other"]);
});
