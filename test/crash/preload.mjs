// Loaded into the built CLI with `node --import`. Puts a point before and after each commit, ref move and process start.
//
// A point is named by what happens and how far the plan has come, not by a count from the start, so that a resumed
// process knows it again. Work that runs side by side has a lane each: a goal, the branch, the reviewer's
// checkout, or the plan as a whole.

import childProcess from "node:child_process";
import { writeFileSync } from "node:fs";
import fs from "node:fs/promises";
import { createRequire, syncBuiltinESMExports } from "node:module";
import { dirname, join } from "node:path";
import { numbered, pass } from "./points.mjs";

const DRIVER = Number.parseInt(process.versions.node, 10) >= 22 ? "better-sqlite3" : "better-sqlite3-node20";
const { prototype: driver } = createRequire(import.meta.url)(DRIVER);
const { exec, prepare } = driver;
const root = dirname(process.env.STEADYHAND_HOME);
const command = process.argv[2];
const drives = ["run", "resume", "sync"].includes(command);

let stages = {};
/** Null outside a transaction that writes. */
let writing = null;
let isChecking = false;

function event(what, lane) {
  const plain = what.replaceAll(`${root}/`, "").replace(/[0-9a-f]{10,}|(?<=work-|check-|review-)\d+/g, "…");
  return `${plain} [${drives ? `${lane}: ${stages[lane] ?? command}` : `user: ${process.argv.at(-1)}`}]`;
}

function rows(db, sql, ...values) {
  const migrated = prepare.call(db, "select 1 from sqlite_master where name = 'ledger'").get();
  return migrated ? prepare.call(db, sql).all(...values) : [];
}

function readStages(db) {
  const [plan] = rows(db, "select phase, state ->> 'red' is not null as based from plans");
  if (!plan) return;
  const ledger = rows(db, "select kind, goal_id from ledger where kind in ('goal.reported', 'branch.moved')");
  const count = (goal) => ledger.filter(({ goal_id }) => goal_id === goal).length;
  const goals = rows(db, "select state from goals order by position").map(({ state }) => {
    const { id, step } = JSON.parse(state);
    return [id, `${step.kind}${step.end ? ` ${step.end.kind}` : ""}/${count(id)}`];
  });
  const whole = plan.based ? `${plan.phase}, ${goals.map(([, stage]) => stage).join(", ")}` : "baseline";
  const review = `${ledger.length - count(null)} reports`;
  stages = { ...Object.fromEntries(goals), branch: `${count(null)} moves`, review, plan: whole };
}

/** Lists the checks that have a result, between runs. An owner waits for its own, so that the points do not depend on who is quicker. */
function listChecked(db, tables) {
  isChecking = tables.has("insert locks") || (isChecking && !tables.has("delete locks"));
  if (!drives || isChecking) return;
  const commands = rows(db, "select record ->> 'command' as command from evidence").map(({ command }) => command);
  writeFileSync(join(dirname(process.env.CRASH_TRACE), "checked"), commands.join("\n"));
}

function commitEvent(db, { tables, after }) {
  const entries = rows(db, "select kind, goal_id from ledger where rowid > ? order by rowid", after);
  if (entries.length > 0) {
    const lane = entries[0].kind === "branch.moved" ? "branch" : (entries[0].goal_id ?? "plan");
    return numbered(event(`commit ${entries.map(({ kind }) => kind).join(" ")}`, lane));
  }
  if (!tables.has("insert transcripts")) return numbered(event(`commit ${[...tables].join(", ")}`, "plan"));
  // How many batches a turn's transcript takes depends on timing, so they share one name.
  return event("commit transcript", rows(db, "select goal_id from transcripts order by rowid desc limit 1")[0].goal_id);
}

driver.prepare = function (sql) {
  const [, verb, table] = /^(insert|update|delete)(?: into| from)? "?(\w+)/i.exec(sql) ?? [];
  if (verb) writing?.tables.add(`${verb} ${table}`);
  return prepare.call(this, sql);
};

/** The note of a running command. Whether and when it is written depends on timing, and no rule reads it. */
function isProgressNote({ tables }) {
  return [...tables].every((table) => table.endsWith(" command_runs"));
}

driver.exec = function (sql) {
  if (sql === "COMMIT" && writing?.tables.size > 0 && !isProgressNote(writing)) {
    const commit = commitEvent(this, writing);
    const { tables } = writing;
    writing = null;
    pass("before", commit);
    exec.call(this, sql);
    pass("after", commit);
    readStages(this);
    listChecked(this, tables);
    return this;
  }
  writing = null;
  exec.call(this, sql);
  if (sql === "BEGIN IMMEDIATE") {
    readStages(this);
    writing = { tables: new Set(), after: rows(this, "select max(rowid) as last from ledger")[0]?.last ?? 0 };
  }
  return this;
};

function startEvent(program, args, env) {
  // A review is got ready beside the checks, which may end sooner or later.
  if (env.STEADYHAND_ROLE === "reviewer") return event("start reviewer", "review");
  if (env.STEADYHAND_ROLE) return event(`start ${env.STEADYHAND_ROLE}`, env.STEADYHAND_GOAL);
  if (program !== "git") return event(`start check ${args.at(-1)}`, "plan");
  const [, cwd, ...rest] = args.filter((arg, index) => arg !== "-c" && args[index - 1] !== "-c");
  // The look for the user's commits, when a goal is taken, goes on beside a move of the branch.
  const isLook = rest[0] === "for-each-ref" && rest.at(-1) !== "refs/heads";
  const lane = /\/review-\d+$/.test(cwd) ? "review" : cwd === `${root}/repo` && !isLook ? "branch" : "plan";
  return event(`start git ${rest.join(" ")} in ${cwd}`, lane);
}

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const start = numbered(startEvent(program, args, options.env));
  const move = args.includes("update-ref") && numbered(event("move the branch", "branch"));
  pass("before", start);
  const child = spawn(program, args, options);
  pass("after", start);
  if (move) child.on("exit", () => pass("after", move));
  return child;
};

const { rename } = fs;
fs.rename = async (from, to) => {
  const [, ref] = to.split("/refs/steadyhand/");
  if (!ref) return rename(from, to);
  const move = numbered(event(`move ref ${dirname(ref)}`, /\/(G\d+)\//.exec(ref)?.[1] ?? "plan"));
  pass("before", move);
  await rename(from, to);
  pass("after", move);
};

syncBuiltinESMExports();
