// The manual's examples and links, held to the real program.

import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Command, CommanderError } from "commander";
import { parse } from "jsonc-parser";
import { toString as textOf } from "mdast-util-to-string";
import { expect, test } from "vitest";
import { parseBrief } from "../../src/brief/parse.ts";
import { buildProgram } from "../../src/cli/program/index.ts";
import { jsonSchemas } from "../../src/config/json-schema.ts";
import { loadHomeConfig, loadRepoConfig } from "../../src/config/load.ts";
import { messageOf } from "../../src/core/errors.ts";
import { folder as folderWith } from "../config/folder.ts";
import { blocksOf, commandsIn, filesUnder, linksOf, MANUAL, nodesOf, PAGES, ROOT } from "./pages.ts";

const everyCommand = (command: Command): Command[] => [command, ...command.commands.flatMap(everyCommand)];

/** Parses, and runs nothing. Words in a sentence only name a command, so they may leave out what it needs. */
function faultOf(args: string[], { whole }: { whole: boolean }): string | null {
  const program = buildProgram();
  for (const command of everyCommand(program)) {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    if (command.commands.length === 0 || command.options.some(({ long }) => long === "--json"))
      command.action(() => {});
  }
  try {
    program.parse(args, { from: "user" });
    return null;
  } catch (error) {
    const incomplete = error instanceof CommanderError && /missing|help$/i.test(error.code);
    return (error as CommanderError).exitCode === 0 || (incomplete && !whole) ? null : messageOf(error);
  }
}

/** Up to the first placeholder, such as <dir>, [plan] or a template's value. */
const mentioned = (span: string): string[][] =>
  commandsIn(span.replace(/\\\|/g, "|").replace(/\s\S*(?:[<[…]|\$\{).*/s, ""));

function faultsOf(where: string, commands: string[][], how: { whole: boolean }): string[] {
  return commands.flatMap((args) => {
    const fault = faultOf(args, how);
    return fault ? `${where}: steadyhand ${args.join(" ")}: ${fault}` : [];
  });
}

test("a wrong command, flag or value in an example would be noticed", () => {
  const script = `steadyhand stats\nA=1 steadyhand run --detached\ntrue && steadyhand run --until 25:00 # late
    cd "$(steadyhand open --paths)"\n$ steadyhand answer\nsteadyhand steer nope\nsteadyhand agents nope`;
  expect(faultsOf("here", commandsIn(script), { whole: true })).toHaveLength(7);
});

test.each(PAGES)("every command line in %s parses", (page) => {
  const lines = blocksOf(page, "sh", "bash", "console").flatMap(commandsIn);
  const spans = nodesOf(page).flatMap((node) => (node.type === "inlineCode" ? mentioned(node.value) : []));
  expect([...faultsOf(page, lines, { whole: true }), ...faultsOf(page, spans, { whole: false })]).toEqual([]);
});

test("every command that a message in the source advises exists", () => {
  const advised = filesUnder("src", ".ts").map((file) => {
    const spans = readFileSync(join(ROOT, file), "utf8").matchAll(
      /(?<=\\`)steadyhand [^`\\\n]*|(?<=`)steadyhand [^`\\\n$]*(?=`)/g,
    );
    return { file, commands: [...spans].flatMap(([span]) => mentioned(span)) };
  });
  expect(advised.flatMap(({ commands }) => commands).length).toBeGreaterThan(30);
  expect(advised.flatMap(({ file, commands }) => faultsOf(file, commands, { whole: false }))).toEqual([]);
});

test("every brief loads, with all of its goals and checks", () => {
  const briefs = PAGES.flatMap((page) => blocksOf(page, "md", "markdown").map((text) => ({ page, text }))).filter(
    ({ text }) => /^#+ Goal/m.test(text),
  );
  expect(briefs.length).toBeGreaterThan(3);
  for (const { page, text } of briefs) {
    const { goals, checks } = parseBrief(text, page);
    const own = goals.flatMap(({ criteria }) => criteria).filter(({ check }) => check !== null);
    expect(goals.length, page).toBe(text.match(/^#+ Goal/gm)?.length);
    expect(checks.length + own.length, page).toBe(text.split("Check:").length - 1);
  }
});

test("every config example loads", () => {
  const [home, repo] = Object.values(jsonSchemas()).map((schema) => Object.keys(schema.properties));
  const loaded = MANUAL.flatMap((page) =>
    blocksOf(page, "json", "jsonc").filter((text) => {
      // It is a config file if its opening comment names one, or if most of its keys are a config file's.
      const keys = Object.keys(parse(text) ?? {});
      const named = /^\/\/.*\b(config|steadyhand)\.json/.exec(text)?.[1];
      if (!named && keys.filter((key) => [...home, ...repo].includes(key)).length <= keys.length / 2) return false;
      const ofRepo = named ? named === "steadyhand" : keys.some((key) => repo.includes(key) && !home.includes(key));
      const folder = folderWith({ [ofRepo ? "steadyhand.json" : "config.json"]: text });
      expect(() => (ofRepo ? loadRepoConfig(folder) : loadHomeConfig(folder)), page).not.toThrow();
      return true;
    }),
  );
  expect(loaded.length).toBeGreaterThan(5);
});

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  const headings = nodesOf(page).filter(({ type }) => type === "heading");
  return headings.map((heading) =>
    textOf(heading)
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

test.each(PAGES)("every link in %s leads somewhere", (page) => {
  const broken = linksOf(page).filter(
    ({ target, anchor }) =>
      !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor)),
  );
  expect(broken.map(({ url }) => url)).toEqual([]);
});

test("the README, the index or the contributors' page leads to every page", () => {
  const listed = ["README.md", "docs/README.md", "CONTRIBUTING.md"].flatMap(linksOf).map(({ target }) => target);
  expect(filesUnder("docs", ".md").filter((page) => !listed.includes(page))).toEqual([]);
});

test("the guides together stay under 18,000 words", () => {
  const guides = MANUAL.filter((page) => dirname(page) === "docs");
  const words = guides.flatMap((page) => readFileSync(join(ROOT, page), "utf8").match(/\S+/g) ?? []);
  expect(guides).toContain("docs/getting-started.md");
  expect(words.length).toBeLessThan(18_000);
});
