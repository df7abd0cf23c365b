// Finds out whether this machine can confine a program, by confining one, and applies a policy to a launch.

import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import which from "which";
import type { Environment, Launch } from "../system/processes.ts";
import { bubblewrap } from "./bubblewrap.ts";
import { type Policy, withRules } from "./policy.ts";
import { seatbelt } from "./seatbelt.ts";

export interface System {
  name: "bubblewrap" | "seatbelt";
  program: string;
}

/** `why` and `fix` are sentences. */
export interface NoSystem {
  name: "none";
  why: string;
  fix: string;
}

const TRIAL_MS = 20_000;
const NO_RULES: Policy = { rules: new Map(), extendable: [], toMake: [], needed: [], withheld: [], privateFolder: "" };
/** By a word of `ID` or `ID_LIKE` in /etc/os-release. */
const INSTALLERS: [RegExp, string][] = [
  [/fedora|rhel|centos/, "dnf install"],
  [/arch/, "pacman -S"],
  [/suse/, "zypper install"],
  [/alpine/, "apk add"],
];
/** Kernel settings that keep bubblewrap from making a namespace: the value that does, and one that does not. */
const SETTINGS = [
  { name: "kernel.apparmor_restrict_unprivileged_userns", blocks: "1", allows: "0" },
  { name: "kernel.unprivileged_userns_clone", blocks: "0", allows: "1" },
  { name: "user.max_user_namespaces", blocks: "0", allows: "15000" },
];

/** Only success is remembered, so that a worker which stays notices when the machine has been mended. */
const working = new Set<string>();

/** The one that this machine has, whether or not it works. */
export function installedSystem(env: Environment): System | null {
  if (process.platform === "darwin") return { name: "seatbelt", program: "/usr/bin/sandbox-exec" };
  const program = env.PATH && which.sync("bwrap", { path: env.PATH, nothrow: true });
  return program ? { name: "bubblewrap", program } : null;
}

export function findSystem(env: Environment): System | NoSystem {
  const system = installedSystem(env);
  if (!system) return { name: "none", why: "bubblewrap is not installed.", fix: `Run \`${installCommand(textOf)}\`.` };
  const { name, program } = system;
  if (working.has(program)) return system;
  const { command, args } = wrapperFor(system, NO_RULES, "/");
  const { status, stderr, error } = spawnSync(command, [...args, "/bin/sh", "-c", ":"], {
    env,
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    encoding: "utf8",
    timeout: TRIAL_MS,
  });
  if (status === 0) {
    working.add(program);
    return system;
  }
  const said = (stderr?.trim().split("\n")[0] || error?.message || `exit code ${status}`).replace(/\.$/, "");
  return {
    name: "none",
    why: `${program} does not work here: ${said}.`,
    fix: name === "seatbelt" ? OUTSIDE_A_SANDBOX : howToAllow(textOf),
  };
}

/** The launch as it is under the policy. */
export function confine(system: System, policy: Policy, launch: Launch): Launch {
  for (const folder of policy.toMake) makeIfPossible(folder);
  const whole = withRules(withRules(policy, "read", launch.reads ?? []), "write", launch.writes ?? []);
  const env = Object.fromEntries(Object.entries(launch.env).filter(([name]) => !policy.withheld.includes(name)));
  return { ...launch, env, wrapper: wrapperFor(system, whole, launch.cwd) };
}

function wrapperFor({ name, program }: System, policy: Policy, cwd: string): NonNullable<Launch["wrapper"]> {
  return name === "seatbelt" ? seatbelt(program, policy) : bubblewrap(program, policy, cwd);
}

/** A folder that the user cannot make could not be made by the program either. */
function makeIfPossible(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch {}
}

const OUTSIDE_A_SANDBOX = "Start steadyhand outside any other sandbox.";

/** Gives the text of one of the system's files, or null if there is none. */
type ReadFile = (path: string) => string | null;

function installCommand(read: ReadFile): string {
  const names = String(read("/etc/os-release")?.match(/^ID(_LIKE)?=.*/gm));
  return `sudo ${INSTALLERS.find(([family]) => family.test(names))?.[1] ?? "apt-get install"} bubblewrap`;
}

/** The advice for a Linux on which bubblewrap is installed and does not work. */
export function howToAllow(read: ReadFile): string {
  const setting = SETTINGS.find(({ name, blocks }) => read(`/proc/sys/${name.replace(".", "/")}`)?.trim() === blocks);
  if (setting)
    return `Run \`sudo sysctl -w ${setting.name}=${setting.allows}\`, and put that setting in /etc/sysctl.d.`;
  return ["/.dockerenv", "/run/.containerenv"].some((path) => read(path) !== null)
    ? "Start this container with `--privileged`, or let it be the confinement."
    : `${OUTSIDE_A_SANDBOX} If it is in none, run \`${installCommand(read)}\` for the system's own build.`;
}

function textOf(path: string): string | null {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return null;
  }
}
