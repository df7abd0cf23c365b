// The generated part of each reference page, by the page's name.

import { buildProgram } from "../../src/cli/program/index.ts";
import { jsonSchemas } from "../../src/config/json-schema.ts";
import { Failure } from "../../src/core/errors.ts";
import { ERRORS_EN } from "../../web/words/errors.ts";
import { commandsReference } from "./commands.mjs";
import { configReference } from "./config.mjs";
import { blocks, code, plain, table } from "./markdown.mjs";

function errorsReference() {
  const rows = Object.entries(ERRORS_EN)
    .map(([name, meaning]) => [code(name), new Failure(name, "").exitCode, plain(meaning)])
    // The page has words for failures of its own too.
    .filter(([, exitCode]) => exitCode !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return blocks("## Codes", table(["Code", "Exit code", "Meaning"], rows));
}

export function pages() {
  return {
    "commands.md": commandsReference(buildProgram()),
    "config.md": configReference(Object.values(jsonSchemas())),
    "errors.md": errorsReference(),
  };
}
