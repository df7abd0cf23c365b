// open: a shell or an editor in a checkout of a plan's result, or of one goal's work.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { type OpenedPlan, openPlan } from "../../app/plans/open-plan.ts";
import { currentContext } from "../../app/process/context.ts";
import { hostFor } from "../../app/process/host.ts";
import { withEnvironment } from "../../checkouts/opened.ts";
import { Failure, messageOf } from "../../core/errors.ts";
import { shortCommit } from "../../core/words.ts";
import type { Environment } from "../../system/processes.ts";
import { stripControl } from "../../system/text.ts";
import { interruptible } from "../interruptible.ts";
import { type Printing, print } from "../output.ts";
import { namedOnce } from "../program/named-once.ts";
import { withPlan } from "../with-store.ts";

interface OpenOptions extends Printing {
  plan?: string;
  goal?: string;
  editor?: boolean;
  path?: boolean;
}

export async function open(name: string | undefined, options: OpenOptions): Promise<void> {
  const { env } = currentContext();
  const editor = env.VISUAL || env.EDITOR;
  if (options.editor && !editor) {
    throw new Failure("BAD_USAGE", "Neither $VISUAL nor $EDITOR is set. Set one, as in `EDITOR=code`.");
  }
  // Other commands take a plan in this place.
  const namesPlan = name !== undefined && options.plan === undefined && !/^G\d+$/i.test(name);
  const [id, goal] = namesPlan ? [name, options.goal] : [options.plan, namedOnce("goal", name, options.goal)];

  await withPlan(id, async ({ context, store, plan }) => {
    let opening: OpenedPlan | undefined;
    await interruptible(async (signal) => {
      opening = await openPlan(hostFor(context, store, tell), plan, { goal, signal });
    });
    if (!opening) return;
    const { path, commit, reused, warnings } = opening;
    for (const warning of warnings) tell(warning);
    if (options.json || options.path) return print(options, opening, () => path);

    tell(`${opening.goal ?? plan.id} at ${shortCommit(commit)} is in ${path}${reused ? ", as you left it" : ""}.`);
    if (!options.editor)
      tell("What you change there is kept, and `steadyhand submit` hands it in. `exit` brings you back.");
    const start = [join(path, plan.settings.folder ?? "")].find(existsSync) ?? path;
    const command = options.editor ? ["/bin/sh", "-c", `${editor} "$1"`, "sh", start] : [env.SHELL || "/bin/sh"];
    const where = { checkout: path, subfolder: plan.settings.folder, repository: plan.repo.path };
    process.exitCode = await withEnvironment(env, where, (within) => handOver(command, start, within));
  });
}

/** Stdout is kept for the path, and for the shell. */
function tell(text: string): void {
  process.stderr.write(`${stripControl(text)}\n`);
}

/** The program has the terminal, and so Ctrl-C is its own. It gets no mark: what it starts is the user's. */
async function handOver([command = "", ...args]: string[], cwd: string, env: Environment): Promise<number> {
  const ignore = (): void => {};
  process.on("SIGINT", ignore).on("SIGQUIT", ignore);
  try {
    const [code, signal] = await once(spawn(command, args, { cwd, env, stdio: "inherit" }), "exit");
    return code ?? 128 + constants.signals[signal as NodeJS.Signals];
  } catch (error) {
    throw new Failure("BAD_USAGE", `Could not start ${command} (${messageOf(error)}). Set $SHELL, or use --path.`);
  } finally {
    process.off("SIGINT", ignore).off("SIGQUIT", ignore);
  }
}
