// init: writes steadyhand.json.

import { currentContext } from "../../app/process/context.ts";
import { initRepoConfig, offeredChecks } from "../../config/init.ts";
import { listOf, paragraphs } from "../../core/words.ts";
import { findRepository } from "../../git/repository/read.ts";
import { EXIT_INTERRUPTED } from "../interruptible.ts";
import { isTerminal, type Printing, print } from "../output.ts";

export async function init(options: Printing & { force?: boolean }): Promise<void> {
  const { cwd } = currentContext();
  const repo = await findRepository(cwd);
  const where = { force: options.force === true, cwd };
  const found = offeredChecks(repo.path, where);
  const asks = found.length > 0 && !options.json && process.stdin.isTTY === true && isTerminal(process.stdout);
  const chosen = asks ? await choose(found) : [];
  if (!chosen) {
    process.exitCode = EXIT_INTERRUPTED;
    return;
  }
  const offered = found.filter((command) => !chosen.includes(command));
  const written = { ...initRepoConfig(repo.path, where, chosen), ...(offered.length > 0 && { offered }) };
  print(options, written, ({ path, config }) =>
    paragraphs(
      `Wrote ${path}:\n${JSON.stringify(config, null, 2)}`,
      config.checks.length === 0 &&
        'No test command was found. Add yours to "checks", so that every goal must pass it.',
      !asks && offered.length > 0 && `Also found: ${listOf(offered)}. Add to "checks" those that every goal must pass.`,
      'Next, say what you want with `steadyhand run -m "…"`, or write a brief and start it with `steadyhand run brief.md`.',
    ),
  );
}

/** Null after Ctrl-C. */
async function choose(commands: string[]): Promise<string[] | null> {
  const { multiselect } = await import("@clack/prompts");
  const options = commands.map((value) => ({ value }));
  const message = "Besides its tests, which of these must every goal pass?";
  const chosen = await multiselect({ message, options, initialValues: commands, required: false });
  return Array.isArray(chosen) ? chosen : null;
}
