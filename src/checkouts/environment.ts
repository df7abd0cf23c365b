// The environment of whatever runs in a checkout: the user's, without anything that leads back to their own checkout.

import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { redirectsGit } from "../git/git.ts";
import { isWithin } from "../system/files.ts";
import type { Environment } from "../system/processes.ts";
import { realPath } from "../system/real-path.ts";
import { allEditableSources, editableSources } from "./python-editable.ts";

export interface CheckoutLocation {
  checkout: string;
  /** Where in the checkout setup and checks run, if not at its root. */
  subfolder?: string;
  repository: string;
  slot: number;
  port: number;
}

/** These describe the process that started steadyhand. */
const OF_THE_PARENT =
  /^(PWD|OLDPWD|INIT_CWD|NODE_TEST_CONTEXT|STEADYHAND_(SESSION|PLAN|GOAL|ROLE)|npm_(?!config_).*|PNPM_SCRIPT_SRC_DIR)$/;
/** What `npm run` and `npx` say about their own run. Other `npm_config_` variables, like the registry, are the user's. */
const OF_AN_NPM_RUN = /^npm_config_((local_|global_)?prefix|user_agent|argv|workspaces?|call|package|yes|loglevel)$/;
/** Where programs keep their settings and logins, which are needed wherever they are. */
const HOMES =
  /^(HOME|TMPDIR|XDG_\w+_HOME|(STEADYHAND|CODEX|HERMES|GEMINI_CLI)_HOME|CLAUDE_CONFIG_DIR|OPENCODE_CONFIG(_DIR)?)$/;
const LISTS = /(PATH|_DIRS)$/;

export function checkoutEnvironment(given: Environment, where: CheckoutLocation): Environment {
  const leadsBack = leadsBackTo(realPath(where.repository), given);
  const env: Environment = {};
  for (const [name, value] of Object.entries(given)) {
    if (redirectsGit(name) || OF_THE_PARENT.test(name) || (given.npm_execpath && OF_AN_NPM_RUN.test(name))) continue;
    if (HOMES.test(name)) {
      env[name] = value;
    } else if (LISTS.test(name)) {
      const entries = value.split(delimiter).filter((entry) => !leadsBack(entry));
      if (entries.length > 0) env[name] = entries.join(delimiter);
    } else if (!pathsIn(value).some(leadsBack)) {
      env[name] = value;
    }
  }
  const venvs = new Set([where.subfolder ?? "", ""].map((folder) => join(where.checkout, folder, ".venv/bin")));
  // Any other Python that would import the user's files finds this checkout's first.
  const repository = realPath(where.repository);
  const imported = allEditableSources(env)
    .filter(leadsBack)
    .map((path) => join(where.checkout, relative(repository, realPath(path))));
  return {
    ...env,
    ...(imported.length > 0 && { PYTHONPATH: [...imported, env.PYTHONPATH ?? []].flat().join(delimiter) }),
    PATH: [...venvs, env.PATH ?? "/usr/local/bin:/usr/bin:/bin"].join(delimiter),
    GIT_CEILING_DIRECTORIES: dirname(where.checkout),
    STEADYHAND_SLOT: String(where.slot),
    PORT: String(where.port),
  };
}

function leadsBackTo(repository: string, given: Environment): (path: string) => boolean {
  // A repository that holds the home folder holds the user's tools too. Then only a project's installs are dropped.
  const holdsHome = isWithin(realPath(given.HOME ?? homedir()), repository);
  const folders = holdsHome
    ? [join(repository, "node_modules"), join(repository, ".venv"), join(repository, "venv")]
    : [repository];
  const leadsBack = (path: string): boolean =>
    isAbsolute(path) && folders.some((folder) => isWithin(resolve(path), folder) || isWithin(realPath(path), folder));
  // With a virtual environment that imports the user's checkout, a check would test their files and not the commit.
  const venv = given.VIRTUAL_ENV;
  if (venv && editableSources(venv).some(leadsBack)) folders.push(realPath(venv));
  return leadsBack;
}

/** The value itself, and any path inside it, as in `--require /a/b.js` or `sqlite:///a/b.db`. */
function pathsIn(value: string): string[] {
  return [value, ...(value.match(/(?<=^|[\s="',]|:(?!\/\/)|:\/\/)\/[^\s"',:]*/g) ?? [])];
}
