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

const runner = tool.bind(null, "test runner");
const checker = tool.bind(null, "checker");
const CODE = "{js,cjs,mjs,jsx,ts,cts,mts,tsx,json}";

export const TOOLS: Tool[] = [
  runner("js", "jest", `jest.*.${CODE}`, `jest-{e2e,setup,preset}.${CODE}`, `setup{Tests,-tests,Jest,-jest}.${CODE}`),
  runner("js", "vitest", `vitest.*.${CODE}`, `vitest-setup.${CODE}`),
  runner("js", "mocha", ".mocharc{,.*}", "test/mocha.opts"),
  runner("js", "ava", `ava.config.${CODE}`),
  runner("js", "tap", ".taprc"),
  runner("js", "jasmine", `spec/support/jasmine.${CODE}`),
  runner("js", "karma", `karma.conf.${CODE}`),
  runner("js", "playwright", `playwright*.config.${CODE}`),
  runner("js", "cypress", `cypress.config.${CODE}`),
  runner("js", "c8", ".c8rc{,.*}"),
  runner("js", "nyc", ".nycrc{,.*}", `nyc.config.${CODE}`),
  runner("python", "pytest", "conftest.py", "{,.}pytest.{ini,toml}"),
  runner("python", "unittest"),
  runner("python", "doctest"),
  runner("python", "tox", "tox.{ini,toml}"),
  runner("python", "nox", "noxfile.py"),
  runner("python", "coverage", ".coveragerc"),
  runner("rust", "nextest", ".config/nextest.toml"),
  runner("ruby", "rspec", ".rspec", ".simplecov"),
  runner("php", "phpunit", "phpunit.xml{,.dist}", "phpunit.dist.xml"),
  runner("jvm", "testng", "testng.xml"),
  runner("shell", "bats"),
  checker("js", "tsc", "{ts,js}config*.json"),
  checker("js", "eslint", `eslint.config.${CODE}`, ".eslintrc{,.*}", ".eslintignore", "eslint-suppressions.json"),
  checker("js", "biome", "biome.{json,jsonc}"),
  checker("js", "oxlint", ".oxlintrc.json"),
  checker("js", "prettier", ".prettierrc{,.*}", `prettier.config.${CODE}`, ".prettierignore"),
  checker("js", "turbo", "turbo.{json,jsonc}"),
  checker("js", "nx", "nx.json", "project.json"),
  checker("python", "ruff", "{,.}ruff.toml"),
  checker("python", "mypy", "{,.}mypy.ini"),
  checker("python", "pyright", "pyrightconfig.json"),
  checker("python", "flake8", ".flake8"),
  checker("python", "pylint", "{,.}pylintrc"),
  checker("python", "black"),
  checker("rust", "clippy", "{,.}clippy.toml"),
  checker("rust", "rustfmt", "{,.}rustfmt.toml"),
  checker("go", "golangci-lint", ".golangci.*"),
  checker("ruby", "rubocop", ".rubocop*.yml"),
  checker("ruby", "rake", "{R,r}akefile"),
  checker("shell", "shellcheck", ".shellcheckrc"),
];

export function toolNamed(name: string): Tool | undefined {
  return TOOLS.find((tool) => tool.name === name);
}
