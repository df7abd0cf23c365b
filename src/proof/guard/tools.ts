// The programs that checks commonly run, and the files in which each keeps its settings.

import picomatch from "picomatch";
import type { Language } from "./conventions.ts";

export interface Tool {
  name: string;
  /** A test runner's settings are always guarded. A checker's are guarded only when a check runs it. */
  kind: "test runner" | "checker";
  language: Language;
  /** The folder that `path` holds settings for, or null if it is not one of this tool's settings files. */
  settingsFolder(path: string): string | null;
}

function tool(kind: Tool["kind"], language: Language, name: string, ...files: string[]): Tool {
  const patterns = files.map((file) => ({
    matches: picomatch(`**/${file}`, { dot: true }),
    depth: file.split("/").length,
  }));
  return {
    name,
    kind,
    language,
    settingsFolder(path: string): string | null {
      const pattern = patterns.find(({ matches }) => matches(path));
      return pattern ? path.split("/").slice(0, -pattern.depth).join("/") || "." : null;
    },
  };
}

const CODE = "{js,cjs,mjs,jsx,ts,cts,mts,tsx,json}";

export const TOOLS: Tool[] = [
  tool(
    "test runner",
    "js",
    "jest",
    `jest.*.${CODE}`,
    `jest-{e2e,setup,preset}.${CODE}`,
    `setup{Tests,-tests,Jest,-jest}.${CODE}`,
  ),
  tool("test runner", "js", "vitest", `vitest.*.${CODE}`, `vitest-setup.${CODE}`),
  tool("test runner", "js", "mocha", ".mocharc{,.*}", "test/mocha.opts"),
  tool("test runner", "js", "ava", `ava.config.${CODE}`),
  tool("test runner", "js", "tap", ".taprc"),
  tool("test runner", "js", "jasmine", `spec/support/jasmine.${CODE}`),
  tool("test runner", "js", "karma", `karma.conf.${CODE}`),
  tool("test runner", "js", "playwright", `playwright*.config.${CODE}`),
  tool("test runner", "js", "cypress", `cypress.config.${CODE}`),
  tool("test runner", "js", "c8", ".c8rc{,.*}"),
  tool("test runner", "js", "nyc", ".nycrc{,.*}", `nyc.config.${CODE}`),
  tool("test runner", "python", "pytest", "conftest.py", "{,.}pytest.{ini,toml}"),
  tool("test runner", "python", "unittest"),
  tool("test runner", "python", "doctest"),
  tool("test runner", "python", "tox", "tox.{ini,toml}"),
  tool("test runner", "python", "nox", "noxfile.py"),
  tool("test runner", "python", "coverage", ".coveragerc"),
  tool("test runner", "rust", "nextest", ".config/nextest.toml"),
  tool("test runner", "ruby", "rspec", ".rspec", ".simplecov"),
  tool("test runner", "php", "phpunit", "phpunit.xml{,.dist}", "phpunit.dist.xml"),
  tool("test runner", "jvm", "testng", "testng.xml"),
  tool("test runner", "shell", "bats"),
  tool("checker", "js", "tsc", "{ts,js}config*.json"),
  tool(
    "checker",
    "js",
    "eslint",
    `eslint.config.${CODE}`,
    ".eslintrc{,.*}",
    ".eslintignore",
    "eslint-suppressions.json",
  ),
  tool("checker", "js", "biome", "biome.{json,jsonc}"),
  tool("checker", "js", "oxlint", ".oxlintrc.json"),
  tool("checker", "js", "prettier", ".prettierrc{,.*}", `prettier.config.${CODE}`, ".prettierignore"),
  tool("checker", "js", "turbo", "turbo.{json,jsonc}"),
  tool("checker", "js", "nx", "nx.json", "project.json"),
  tool("checker", "python", "ruff", "{,.}ruff.toml"),
  tool("checker", "python", "mypy", "{,.}mypy.ini"),
  tool("checker", "python", "pyright", "pyrightconfig.json"),
  tool("checker", "python", "flake8", ".flake8"),
  tool("checker", "python", "pylint", "{,.}pylintrc"),
  tool("checker", "python", "black"),
  tool("checker", "rust", "clippy", "{,.}clippy.toml"),
  tool("checker", "rust", "rustfmt", "{,.}rustfmt.toml"),
  tool("checker", "go", "golangci-lint", ".golangci.*"),
  tool("checker", "ruby", "rubocop", ".rubocop*.yml"),
  tool("checker", "ruby", "rake", "{R,r}akefile"),
  tool("checker", "shell", "shellcheck", ".shellcheckrc"),
];

export function toolNamed(name: string): Tool | undefined {
  return TOOLS.find((tool) => tool.name === name);
}
