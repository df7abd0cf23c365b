// Stands in for systemctl, loginctl and launchctl. It runs what the installed file says, with that file's variables
// and no others. $CONTROL/faults.json makes a verb "fail", "lie" (succeed and do nothing) or "hang".

import { spawn } from "node:child_process";
import { appendFileSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const { CONTROL, HOME, TEST_WORLD } = process.env;
const [program, ...all] = process.argv.slice(2);
const [verb, ...operands] = all.filter((arg) => !arg.startsWith("--"));
const at = (name) => join(CONTROL, name);
const read = (name) => (existsSync(at(name)) ? JSON.parse(readFileSync(at(name), "utf8")) : null);
const write = (name, value) => writeFileSync(at(name), JSON.stringify(value));

function fail(code, text) {
  console.error(text);
  process.exit(code);
}

function pid() {
  try {
    return /\) [^Z]/.test(readFileSync(`/proc/${read("pid")}/stat`, "utf8")) ? read("pid") : 0;
  } catch {
    return 0;
  }
}

function start() {
  const { argv, env } = read("loaded") ?? fail(5, "Unit not found.");
  const log = openSync(at("journal"), "a");
  const options = { cwd: HOME, env: { HOME, TEST_WORLD, ...env }, detached: true, stdio: ["ignore", log, log] };
  const child = spawn(argv[0], argv.slice(1), options);
  write("pid", child.pid);
  child.unref();
}

async function stop() {
  if (pid()) process.kill(pid(), "SIGTERM");
  while (pid()) await sleep(20);
}

function loadUnit() {
  const unit = join(HOME, ".config/systemd/user/steadyhand.service");
  if (!existsSync(unit)) return rmSync(at("loaded"), { force: true });
  const words = (setting) =>
    [...readFileSync(unit, "utf8").matchAll(new RegExp(`^${setting}=(.*)`, "gm"))].flatMap(([, value]) =>
      value
        .match(/"(?:[^"\\]|\\.)*"|\S+/g)
        .map((word) => (word[0] === '"' ? JSON.parse(word) : word).replace(/%(.)/g, (_, c) => (c === "%" ? c : "?"))),
    );
  write("loaded", {
    argv: words("ExecStart").map((word) => word.replace(/\$(\$|\{\w+\})/g, (_, what) => (what === "$" ? "$" : ""))),
    env: Object.fromEntries(words("Environment").map((word) => word.split(/=(.*)/s))),
  });
}

const PROGRAMS = {
  systemctl: {
    show: () => console.log(`MainPID=${pid()}\nUnitFileState=${read("enabled") ? "enabled" : "disabled"}`),
    "daemon-reload": loadUnit,
    enable: () => write("enabled", true),
    restart: () => stop().then(start),
    async disable() {
      write("enabled", false);
      if (all.includes("--now")) await stop();
    },
  },
  loginctl: {
    "show-user": () => console.log(`Linger=${read("linger") ? "yes" : "no"}`),
    "enable-linger": () => write("linger", true),
  },
  launchctl: {
    print() {
      if (!read("loaded")) fail(113, "Could not find service.");
      console.log(`${operands[0]} = {\n${pid() ? `\tpid = ${pid()}\n` : ""}}`);
    },
    enable() {},
    async bootstrap() {
      if (read("loaded")) fail(5, "Bootstrap failed: 5: Input/output error");
      const list = (await import("plist")).parse(readFileSync(operands[1], "utf8"));
      write("loaded", { argv: list.ProgramArguments, env: list.EnvironmentVariables });
      if (list.RunAtLoad) start();
    },
    bootout: () => stop().then(() => rmSync(at("loaded"))),
  },
};

appendFileSync(at("manager"), `${program} ${verb}\n`);
if (program === "systemctl" && all[0] !== "--user") fail(1, "Access denied.");
const fault = read("faults.json")?.[verb];
if (fault === "fail") fail(1, "Failed to connect to bus.");
if (fault === "hang") await sleep(3_600_000);
if (fault !== "lie") await PROGRAMS[program][verb]();
