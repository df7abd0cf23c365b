// A world with stand-ins for a service manager, whose home and PATH have every character that needs quoting.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../src/core/words.ts";
import { world } from "../support/world.ts";

export const ODD = `Žluťoučký "kůň" it's 100%h \${HOME} <&>`;

const PROGRAMS = { systemd: ["systemctl", "loginctl"], launchd: ["launchctl"] };
const FILES = {
  systemd: ".config/systemd/user/steadyhand.service",
  launchd: "Library/LaunchAgents/steadyhand.serve.plist",
};

/** With `odd`, the config stays as it is made here. */
export function serviceWorld({ manager = "systemd", odd = false, ...more } = {}) {
  const w = world({ roles: { reviewer: null }, ...more });
  const bin = join(w.root, `bin ${ODD}`);
  mkdirSync(bin);
  for (const program of PROGRAMS[manager]) {
    const words = [process.execPath, join(import.meta.dirname, "manager.mjs"), program].map(shellWord);
    writeFileSync(join(bin, program), `#!/bin/sh\nexec ${words.join(" ")} "$@"\n`, { mode: 0o755 });
  }
  w.env.PATH = `${bin}:${w.env.PATH}`;
  if (odd) {
    w.env.STEADYHAND_HOME = join(w.root, ODD);
    renameSync(w.home, w.env.STEADYHAND_HOME);
  }
  const home = w.env.STEADYHAND_HOME;
  const service = (...args) => w.cli("service", ...args, "--json");
  return {
    ...w,
    home,
    bin,
    file: join(w.env.HOME, FILES[manager]),
    service,
    install: (...args) => service("install", "--port", "0", ...args),
    faults: (faults) => writeFileSync(join(w.control, "faults.json"), JSON.stringify(faults)),
    /** Runs first in each later command, such as to make a time limit pass sooner. */
    preload(code) {
      w.env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(code)}`;
    },
    /** As the manager does by itself, after a boot or a crash. */
    boot: () => execFileSync(join(bin, "systemctl"), ["--user", "restart", "steadyhand.service"], { env: w.env }),
    /** Makes a plan that only the service drives. */
    async startPlan({ url }, brief) {
      const { id } = (await w.start(["plan", "-", "--json"], { input: brief }).result).json;
      const headers = { authorization: `Bearer ${readFileSync(join(home, "token"), "utf8")}` };
      const response = await fetch(`${url}/api/plans/${id}/accept`, { method: "POST", headers, body: "{}" });
      if (!response.ok) throw new Error(await response.text());
    },
  };
}

export function environmentOf(pid) {
  const entries = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s)));
}
