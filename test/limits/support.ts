// A world whose agents have logins and send their vendors' signals, and whose clock a test can move.

import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { CONFINEMENT, until, world } from "../support/world.ts";

export const VENDOR_AGENT = join(import.meta.dirname, "vendor-agent.mjs");
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function goalsAtOnce(count) {
  const goal = (_, index) => `## Goal: Part ${index + 1}\n\nAfter: none\n\n- Made. Check: \`test -f G${index + 1}\`\n`;
  return `# Parts\n\n${Array.from({ length: count }, goal).join("\n")}`;
}

/** Gives the function that sets the time of every process that is started in `w` from now on. */
export function movableClock(w) {
  w.env.NODE_OPTIONS = `--import=${pathToFileURL(join(import.meta.dirname, "clock.mjs"))}`;
  w.env.CLOCK_FILE = join(w.control, "clock");
  const setClock = (time) => replace(w.env.CLOCK_FILE, String(new Date(time).getTime() - Date.now()));
  setClock(Date.now());
  return setClock;
}

/** Leases outlast any jump of the clock. */
export const LONG_LEASE = { leaseSeconds: 100 * 86_400 };

function replace(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, text);
  renameSync(`${path}.new`, path);
}

/**
 * The agents are `a` and `b`, two logins of Claude; `twin`, on a's login; and `c`, a login of Codex. There is no
 * reviewer unless `roles` names one. The script `alone` is for turns outside a plan. The clock starts at `at`, in UTC.
 */
export function limitsWorld({ at = "2027-01-11T12:00Z", roles = {}, limits = {}, config = {}, ...rest } = {}) {
  const w = world({ ...rest, env: { TZ: "UTC", ...rest.env } });
  const folder = (login) => join(w.root, "logins", login);
  const agent = (name, preset, variable, login = name) => ({
    preset,
    command: process.execPath,
    args: [VENDOR_AGENT],
    env: { AGENT: name, [variable]: folder(login) },
  });
  const agents = {
    a: agent("a", "claude", "CLAUDE_CONFIG_DIR"),
    b: agent("b", "claude", "CLAUDE_CONFIG_DIR"),
    twin: agent("twin", "claude", "CLAUDE_CONFIG_DIR", "a"),
    c: agent("c", "codex", "CODEX_HOME"),
  };
  const more = {
    setClock: movableClock(w),
    configure(changes) {
      const all = {
        roles: { owner: "a", reviewer: null, arbiter: null, ...roles },
        limits: { ...LONG_LEASE, ...limits },
        confine: { mode: CONFINEMENT === "none" ? "off" : "auto", writable: [w.control] },
        ...changes,
        agents: { ...agents, ...changes.agents },
      };
      replace(join(w.home, "config.json"), JSON.stringify(all));
    },
    folder,
    signIn: (login) => replace(join(folder(login), login === "c" ? "auth.json" : ".credentials.json"), "{}"),
    /** What Codex's own server says. Each window is `[minutes, percent used, time of its reset]`. */
    codexUsage(...windows) {
      const [primary = null, secondary = null] = windows.map(([windowDurationMins, usedPercent, reset]) => ({
        windowDurationMins,
        usedPercent,
        resetsAt: Date.parse(reset) / 1000,
      }));
      replace(join(w.control, "usage.json"), JSON.stringify({ primary, secondary }));
    },
    agent: async (name) => (await w.cli("agents", "--json")).json.find((each) => each.name === name),
    takers: (role) => w.turns(role).map(({ agent }) => agent),
    /** Waits until a command has printed `text` so many times. It fails if the command ends first. */
    shown: ({ seen, child }, text, times = 1) =>
      until(() => {
        const all = seen.stdout + seen.stderr;
        if (all.split(text).length > times) return true;
        if (child.stderr.readableEnded && child.stdout.readableEnded) throw new Error(`No "${text}" in:\n${all}`);
      }),
    /** Waits for the plan's nth wait of a goal, and gives the time of the next try. */
    async waiting(command, nth = 1) {
      await more.shown(command, "Waiting: ", nth);
      return (await w.log()).filter(({ kind }) => kind === "goal.waiting")[nth - 1].data.until;
    },
  };
  more.configure(config);
  more.setClock(at);
  return { ...w, ...more };
}
