// init: writes steadyhand.json.

import { currentContext } from "../../app/process/context.ts";
import { initRepoConfig } from "../../config/init.ts";
import { paragraphs } from "../../core/words.ts";
import { findRepository } from "../../git/repository/read.ts";
import { type Printing, print } from "../output.ts";

export async function init(options: Printing & { force?: boolean }): Promise<void> {
  const { cwd } = currentContext();
  const repo = await findRepository(cwd);
  const written = initRepoConfig(repo.path, { force: options.force === true, cwd });
  print(options, written, ({ path, config }) =>
    paragraphs(
      `Wrote ${path}:\n${JSON.stringify(config, null, 2)}`,
      config.checks.length === 0 &&
        'No test command was found. Add yours to "checks", so that every goal must pass it.',
      'Next, say what you want with `steadyhand run -m "…"`, or write a brief and start it with `steadyhand run brief.md`.',
    ),
  );
}
