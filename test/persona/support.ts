// A world with stand-ins for systemctl, Hermes and T3 Code on its PATH, and none of this machine's.

import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { tryLock } from "../../src/system/lock.ts";
import { openSqlite } from "../../src/system/sqlite.ts";
import { until, world } from "../support/world.ts";

export const GATEWAY = "hermes-gateway.service";
export const T3 = "t3code.service";

export const text = (path) => readFileSync(path, "utf8");
export const modeOf = (path) => statSync(path).mode & 0o7777;
export const standIn = (name) => fileURLToPath(new URL(`stand-ins/${name}.mjs`, import.meta.url));
export const preload = (code) => ["--import", `data:text/javascript,${encodeURIComponent(code)}`];

/** T3 Code's settings, with Hermes as one of its provider instances. `named` is added to that one's members. */
export const t3Settings = (theme, named = "") => `{
  // mine
  "theme": "${theme}",
  "providerInstances": {
    "codex": { "driver": "codex" },
    "buddy": { "driver": "acpRegistry", "config": { "commandPath": "/opt/hermes", "commandArgs": ["acp"] }${named} }
  }
}
`;

/** Every file below a folder, with what tells whether it was touched. */
export function snapshot(folder) {
  return readdirSync(folder, { recursive: true }).map((name) => {
    const { ino, mtimeMs, mode } = statSync(join(folder, name));
    return [name, ino, mtimeMs, mode];
  });
}

/** `on` is the `persona` key of config.json. */
export function personaWorld(on = {}, options = {}) {
  const w = world({ ...options, config: { persona: on } });
  const bin = join(w.root, "bin");
  mkdirSync(bin);
  w.env.PATH = `${bin}:${w.env.PATH}`;
  const unitsFile = join(w.control, "units.json");
  writeFileSync(unitsFile, "{}");
  const hermesHome = join(w.env.HOME, ".hermes");
  const baseDir = join(w.env.HOME, "my t3");

  const p = Object.assign(w, {
    bin,
    hermesHome,
    baseDir,
    file: join(w.home, "persona.json"),
    soul: join(hermesHome, "SOUL.md"),
    dropIn: join(w.env.HOME, ".config/systemd/user", `${GATEWAY}.d/steadyhand-persona.conf`),
    settings: join(baseDir, "userdata/settings.json"),

    program(name, script = `exec node '${standIn(name)}' "$@"`) {
      writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    },
    turnOn: (more) => w.configure({ persona: { ...on, ...more } }),
    mode: (name, mode = "") => writeFileSync(join(w.control, `${name}.mode`), mode),
    /** What the stand-ins were told to do since the last call. */
    commands() {
      const lines = w.lines("commands");
      rmSync(join(w.control, "commands"), { force: true });
      return lines;
    },
    unit(name, changes) {
      const units = JSON.parse(text(unitsFile));
      if (changes) writeFileSync(unitsFile, JSON.stringify({ ...units, [name]: { ...units[name], ...changes } }));
      return units[name];
    },
    /** As the user would, by hand. */
    systemctl(...args) {
      execFileSync(join(bin, "systemctl"), ["--user", ...args], { env: w.env });
      p.commands();
    },

    /** As an editor would, with no lock. */
    save: (persona) => writeFileSync(p.file, JSON.stringify(persona)),
    persona: (...args) => w.cli("persona", ...args, "--json"),
    startApply: (...args) => w.start(["persona", "apply", "--json", ...args]),
    /** The answer, with its exit code, and each target under its name. */
    async answerOf({ result }) {
      const { code, json } = await result;
      return { code, ...json, ...Object.fromEntries((json.targets ?? []).map((one) => [one.target, one])) };
    },
    apply: (...args) => p.answerOf(p.startApply(...args)),
    show: () => p.answerOf(w.start(["persona", "show", "--json"])),
    /** Takes `write` or `apply` in the test's own process. */
    hold(name) {
      const lock = tryLock(join(w.home, "persona", `${name}.lock`));
      onTestFinished(() => lock?.release());
      return lock;
    },

    sql(query, ...values) {
      const db = openSqlite(join(hermesHome, "state.db"), {});
      try {
        const statement = db.prepare(query);
        return statement.reader ? statement.raw().all(...values) : statement.run(...values);
      } finally {
        db.close();
      }
    },
    /** A running gateway, and live conversations with those ids. `column` holds their prompts, unless it is null. */
    async hermes(ids = ["a"], { column = "system_prompt_hash", socket = join(hermesHome, "gateway.sock") } = {}) {
      mkdirSync(hermesHome);
      p.program("hermes");
      const more = column ? `, ${column} text default 'old'` : "";
      p.sql(`create table sessions (id text primary key, ended_at real, end_reason text${more})`);
      p.sql("insert into sessions (id) select value from json_each(?)", JSON.stringify(ids));
      p.unit(GATEWAY, {
        state: "active",
        started: Date.now() - 1000,
        loaded: "",
        argv: ["/bin/hermes"],
        reads: p.soul,
      });
      if (!socket) return;
      spawn(process.execPath, [standIn("gateway"), socket], { env: w.env, stdio: "ignore" });
      await until(() => existsSync(socket));
    },
    /** A running T3 Code, in the unit that it writes for itself. Its program is not on PATH. */
    t3(runs = []) {
      mkdirSync(join(baseDir, "userdata"), { recursive: true });
      writeFileSync(p.settings, t3Settings("dark"), { mode: 0o640 });
      p.runs(runs);
      p.program("t3", 'echo "the wrong t3" >> "$CONTROL/commands"; echo \'{"total": 0}\'');
      const argv = [process.execPath, standIn("t3"), "__service-launcher"];
      const environment = [`T3CODE_HOME=${baseDir}`, `T3_BOOT_SERVICE_UNIT=${T3}`];
      p.unit(T3, { state: "active", started: Date.now() - 1000, loaded: "", argv, environment, reads: p.settings });
    },
    runs: (runs) => writeFileSync(join(baseDir, "runs.json"), JSON.stringify(runs)),
  });
  p.program("systemctl");
  return p;
}

/** Ada, a running Hermes, and both of its files turned on. */
export async function hermesWorld(ids, options, on = {}) {
  const p = personaWorld({ hermesSoul: true, hermesUser: true, ...on });
  await p.hermes(ids, options);
  p.save({ name: "Ada", user: "Jana" });
  return p;
}
