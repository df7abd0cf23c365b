// Enforces a policy on Linux, with bubblewrap: a view of the files made of mounts, and a process table of its own.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileNameFor, isWithin, lstatOrNull } from "../system/files.ts";
import type { Wrapper } from "../system/processes.ts";
import { realPath } from "../system/real-path.ts";
import { type Access, homeIn, outermostFirst, type Policy, ruleAt, standInFor } from "./policy.ts";
import { entryLeadingTo, inRealHome, layOutHome } from "./private-home.ts";
import { settingsOwnedBy } from "./ssh-settings.ts";

/**
 * The first process inside. When it ends, the kernel kills all the others, and no signal from inside can end it.
 * - Its first line to descriptor 3 fails if steadyhand died before bubblewrap had tied itself to it.
 * - Its second is the command's exit code.
 * - It then stays for as long as any other process does, so that each has its time to stop.
 */
const FIRST_PROCESS = `exec 4>&2 2>/dev/null
echo >&3 || exit
(exec "$@" 2>&4 3>&- 4>&-)
code=$?
echo $code >&3
while kill -s 0 -- -1; do command -p sleep 0.02; done
exit $code`;

/** `program` is bubblewrap. This makes the folders that stand in for others. */
export function bubblewrap(program: string, policy: Policy, cwd: string): Wrapper {
  const processes = ["--unshare-pid", "--as-pid-1", "--die-with-parent", "--new-session"];
  // Root could otherwise mount things again.
  const rights = process.getuid?.() === 0 ? ["--cap-drop", "ALL"] : [];
  const command = ["--chdir", cwd, "/bin/sh", "-c", FIRST_PROCESS, "steadyhand"];
  return { command: program, args: [...processes, ...rights, ...mountsFor(policy), ...command], reportsExit: true };
}

function mountsFor(policy: Policy): string[] {
  const standIn = (path: string): string => standInFor(policy, path);
  const rules = new Map([...policy.rules].filter(([path]) => existsSync(path)));
  const shown = [...rules].flatMap(([path, access]) => (access === "hidden" ? [] : path));
  const needed = [...shown, ...policy.needed.filter(existsSync)];
  const home = homeIn(rules);
  for (const [folder, access] of [...rules]) {
    if (!isReplaced(access)) continue;
    mkdirSync(standIn(folder), { recursive: true, mode: 0o700 });
    const entries =
      access === "home"
        ? layOutHome(folder, standIn(folder), { ...policy, rules }, needed)
        : needed.flatMap((path) => entryLeadingTo(folder, path) ?? []);
    for (const entry of entries) if (!rules.has(entry)) rules.set(entry, "read");
  }

  const root = rules.get("/") === "write" ? "--bind" : "--ro-bind";
  const mounts = [root, "/", "/", "--dev", "/dev", "--proc", "/proc"];
  // An empty folder is sealed last, since what is shown inside it needs a mount point there.
  const seals: string[] = [];
  const hide = (path: string, place: string): void => {
    const isFolder = lstatOrNull(path)?.isDirectory();
    mounts.push(...(isFolder ? ["--tmpfs", place] : ["--ro-bind", "/dev/null", place]));
    if (isFolder) seals.push("--remount-ro", place);
  };
  for (const [path, access] of outermostFirst(rules)) {
    const around = ruleAt(rules, dirname(path)).access;
    if (isReplaced(access)) mounts.push("--bind", standIn(path), path);
    if (access === "home") mounts.push("--ro-bind", path, inRealHome(path, path));
    if (isWithin(path, "/dev") && (access === "write" || access === "read")) mounts.push("--dev-bind", path, path);
    else if (access === "write" && around !== "write") mounts.push("--bind", path, path);
    else if (access === "read" && around !== "read") mounts.push("--ro-bind", path, path);
    if (access !== "hidden" || around === "hidden") continue;
    if (!isReplaced(around)) hide(path, path);
    if (home && isWithin(path, home)) hide(path, inRealHome(home, path));
  }
  return [...mounts, ...(home ? sshMounts(policy, home) : []), ...seals];
}

/** For a program that has the user's keys: copies that the user owns, in place of the settings that root does. */
function sshMounts({ rules, privateFolder }: Policy, home: string): string[] {
  if (process.getuid?.() === 0 || ruleAt(rules, realPath(join(home, ".ssh"))).access === "hidden") return [];
  const settings = settingsOwnedBy(0, ["/etc/ssh/ssh_config", join(home, ".ssh/config")], home);
  return [...settings].flatMap(([path, text]) => {
    if (ruleAt(rules, path).access !== "read") return [];
    const copy = join(privateFolder, fileNameFor(path));
    writeFileSync(copy, text, { mode: 0o600 });
    return ["--ro-bind", copy, path];
  });
}

function isReplaced(access: Access): boolean {
  return access === "home" || access === "temporary";
}
