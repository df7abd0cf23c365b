// Stands in for `systemctl --user`. Like systemd, it starts a unit on the drop-in that it read at the last reload.
// Modes of each verb: fail, hang, gate, and lie (exits with 0 and does nothing).

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { at, behave, log, read } from "./shared.mjs";

const [scope, verb, ...rest] = process.argv.slice(2);
if (scope !== "--user") process.exit(64);
const name = rest.at(-1);
if (verb !== "show") log([verb, ...rest].join(" "));
if ((await behave(verb)) === "lie") process.exit();

const units = JSON.parse(read("units.json"));
const unit = units[name];
const contents = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");
const dropIn = (of) => contents(join(process.env.HOME, `.config/systemd/user/${of}.d/steadyhand-persona.conf`));

if (verb === "show") {
  const precise = rest.includes("--timestamp=us+utc") && unit?.started;
  const all = {
    ActiveState: unit?.state ?? "inactive",
    ExecMainStartTimestamp: precise
      ? `Fri ${new Date(unit.started).toISOString().replace("T", " ").slice(0, -1)}000 UTC`
      : "",
    NeedDaemonReload: unit && (unit.edited || dropIn(name) !== unit.loaded) ? "yes" : "no",
    ExecStart: unit && `{ path=${unit.argv[0]} ; argv[]=${unit.argv.join(" ")} ; ignore_errors=no ; pid=0 }`,
    Environment: (unit?.environment ?? []).map((entry) => (entry.includes(" ") ? `"${entry}"` : entry)).join(" "),
  };
  const asked = rest.find((word) => word.startsWith("--property=")).split(/[=,]/);
  for (const key of asked) if (all[key] !== undefined) console.log(`${key}=${all[key]}`);
  process.exit();
}

if (verb === "daemon-reload") {
  for (const each of Object.keys(units)) Object.assign(units[each], { loaded: dropIn(each), edited: false });
} else if (verb === "stop") {
  unit.state = "inactive";
  if (unit.writesAtStop) writeFileSync(unit.reads, unit.writesAtStop);
} else {
  Object.assign(unit, { state: "active", started: Date.now(), runsOn: unit.loaded + contents(unit.reads) });
  if (unit.writesAtStart) writeFileSync(unit.reads, unit.writesAtStart);
}
writeFileSync(at("units.json"), JSON.stringify(units));
