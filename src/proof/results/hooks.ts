// Puts the hooks where a check's Node and Python processes load them, and gives them a folder to write to.

import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Environment } from "../../system/processes.ts";
import { readText } from "./files.ts";

/** The build copies the folder beside the program's chunks. */
const SOURCE = fileURLToPath(new URL("hooks", import.meta.url));
/** A path that needs no quoting in any of the variables. */
const PLAIN_PATH = /^[\w./+-]+$/;

/** What would go another way if the variable were set, such as `PYTHONPATH ?= src` or `${NODE_OPTIONS:-…}`. */
const DEPENDS_ON = {
  NODE_OPTIONS: /\$\{NODE_OPTIONS:?[-=][^}]|NODE_OPTIONS\s*\?=|--(?:experimental-)?permission\b/,
  MOCHA_OPTIONS: /MOCHA_OPTIONS|--(?:experimental-)?permission\b/,
  PYTHONPATH: /\$[{(]?PYTHONPATH|PYTHONPATH\s*[?+:]=|^PYTHONPATH\s*=\s*\S*$/m,
};

export interface Hooks {
  /** The one folder that a check must be able to read. Each run has its own copy, which outlasts an upgrade. */
  readFrom: string;
  /** The one folder that a check must be able to write to. The hooks find it beside their own. */
  writeTo: string;
  remove(): void;
}

/** Null if there is no room for them. */
export function installHooks(): Hooks | null {
  let folder: string | undefined;
  const remove = (): void => {
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  try {
    const temporary = realpathSync(tmpdir());
    folder = mkdtempSync(join(PLAIN_PATH.test(temporary) ? temporary : realpathSync("/tmp"), "steadyhand-results-"));
    const hooks = { readFrom: join(folder, "hooks"), writeTo: join(folder, "records"), remove };
    mkdirSync(hooks.writeTo, { mode: 0o700 });
    copyFolder(SOURCE, hooks.readFrom);
    chmodSync(folder, 0o711); // Node would not start for another user who cannot read its hook
    return hooks;
  } catch {
    remove();
    return null;
  }
}

/** Not `cpSync`: ext4 puts its copies on the disk at once, and to delete them again then takes longer than a quick check. */
function copyFolder(source: string, copy: string): void {
  mkdirSync(copy);
  for (const entry of readdirSync(source, { withFileTypes: true })) {
    const [from, to] = [join(source, entry.name), join(copy, entry.name)];
    if (entry.isDirectory()) copyFolder(from, to);
    else writeFileSync(to, readFileSync(from), { flag: "wx" });
  }
}

/** `scripts` is the text of the command and of what it runs. A variable on which that depends is left alone. */
export function withHooks(env: Environment, { readFrom }: Hooks, scripts: string, cwd: string): Environment {
  const text = [scripts, readText(join(cwd, "package.json")), env.NODE_OPTIONS].join("\n");
  const option = `--require=${join(readFrom, "node.cjs")}`;
  const add = (name: keyof typeof DEPENDS_ON, ours: string, separator: string): Environment =>
    DEPENDS_ON[name].test(text) ? {} : { [name]: env[name] ? ours + separator + env[name] : ours };
  return {
    ...env,
    ...add("NODE_OPTIONS", option, " "),
    ...add("MOCHA_OPTIONS", option, " "), // for a command that sets NODE_OPTIONS
    ...add("PYTHONPATH", join(readFrom, "python"), ":"),
  };
}
