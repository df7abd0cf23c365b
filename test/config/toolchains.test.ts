import { expect, test } from "vitest";
import { detectChecks, detectSetup } from "../../src/config/toolchains.ts";
import { folder } from "./folder.ts";

const node = (manifest: object = {}) => ({
  "package.json": JSON.stringify({ scripts: { test: "vitest" }, ...manifest }),
});
const VENV = "python3 -m venv .venv && .venv/bin/python -m pip install -r requirements.txt";
const CARGO = "cargo fetch --locked && mkdir -p target";

test.each<[string, Record<string, string>, string | null, string[]]>([
  ["an empty folder", {}, null, []],
  ["npm", { ...node(), "package-lock.json": "" }, "npm ci", ["npm test"]],
  ["npm with no lock file", node({ dependencies: { a: "1" } }), "npm install --no-package-lock", ["npm test"]],
  ["npm with nothing to install", node(), null, ["npm test"]],
  ["npm's placeholder", node({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }), null, []],
  ["a broken package.json", { "package.json": "{ oops" }, null, []],
  ["pnpm", { ...node(), "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", ["pnpm test"]],
  ["yarn classic", { ...node(), "yarn.lock": "# v1" }, "yarn install --frozen-lockfile", ["yarn test"]],
  ["yarn berry", { ...node(), "yarn.lock": "__metadata:\n" }, "yarn install --immutable", ["yarn test"]],
  [
    "two lock files, by the named package manager",
    { ...node({ packageManager: "npm@10.0.0" }), "yarn.lock": "", "package-lock.json": "" },
    "npm ci",
    ["npm test"],
  ],
  ["uv", { "uv.lock": 'name = "pytest"', "requirements.txt": "" }, "uv sync --locked", ["uv run python -m pytest"]],
  ["pip with pytest", { "requirements.txt": "pytest==8" }, VENV, ["python -m pytest"]],
  ["pip without it", { "requirements.txt": "", "tests/test_a.py": "" }, VENV, ["python -m unittest discover -s tests"]],
  [
    "a pyproject.toml with no lock file",
    { "pyproject.toml": '[project.optional-dependencies]\ntest = ["pytest"]\n[dependency-groups]\ndev = ["ruff>1"]' },
    "python3 -m venv .venv && .venv/bin/python -m pip install -e '.[test]' 'ruff>1'",
    ["python -m pytest"],
  ],
  [
    "a pyproject.toml with nothing to install",
    { "pyproject.toml": '[project]\nname = "a"', "tests/__init__.py": "" },
    null,
    ["python3 -m unittest discover"],
  ],
  ["a pyproject.toml with only a tool's settings", { "pyproject.toml": "[tool.black]", "test/a.js": "" }, null, []],
  ["Go", { "go.mod": "", "go.sum": "" }, "go mod download", ["go test ./..."]],
  ["make", { Makefile: ".PHONY: check\nlint check: all\n\ttrue" }, null, ["make check"]],
  ["make with no test target", { Makefile: "test := 1\nall: test.o" }, null, []],
  [
    "npm and Cargo together",
    { ...node(), "package-lock.json": "", "Cargo.toml": "", "Cargo.lock": "" },
    `npm ci && ${CARGO}`,
    ["npm test", "cargo test"],
  ],
])("detects the setup and checks of %s", (_, files, setup, checks) => {
  const root = folder(files);
  expect({ setup: detectSetup(root), checks: detectChecks(root) }).toEqual({ setup, checks });
});
