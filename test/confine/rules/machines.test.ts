// What confinement does that depends on the machine: its system, its devices, its settings and where steadyhand runs.

import { chmodSync, readFileSync, realpathSync, statSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { bubblewrap } from "../../../src/confine/bubblewrap.ts";
import { findDenial } from "../../../src/confine/denials.ts";
import { watchForLeftovers } from "../../../src/confine/leftovers.ts";
import { policyFor, ruleAt } from "../../../src/confine/policy.ts";
import { installedSystem } from "../../../src/confine/system.ts";
import { obeysPermissions } from "../../system/support.ts";
import { entriesIn, folderWith, make, policyIn } from "./support.ts";

function pretend(name: "platform" | "getuid", value: unknown): void {
  const real = Object.getOwnPropertyDescriptor(process, name);
  Object.defineProperty(process, name, { ...real, value });
  onTestFinished(() => void Object.defineProperty(process, name, real));
}

function policyAt(home: string, more: object) {
  return policyFor({
    ...{ program: "check", words: [], usersHome: home, checkout: "/work", privateFolder: "/own", env: { HOME: home } },
    ...{ repository: [], writable: [], visible: [], steadyhand: { homes: [], readable: [] } },
    ...more,
  });
}

test("macOS confines with its own sandbox, whose refusal of a write is EPERM", () => {
  pretend("platform", "darwin");
  expect(installedSystem({})).toEqual({ name: "seatbelt", program: "/usr/bin/sandbox-exec" });
  const outputs = ["EPERM: open '/none/a'", "/none/a: Operation not permitted", "EROFS: open '/none/a'"];
  const denial = { path: "/none/a", setting: "writable", toAdd: "/none" };
  expect(outputs.map((output) => findDenial(policyIn("/", {}), output))).toEqual([denial, denial, null]);
});

test("no folder is made in the place of a device that the user allows and the machine lacks", () => {
  const { toMake } = policyAt("/People/me", { writable: ["/dev/no-such-card", "/data"] });
  expect(toMake).toEqual(["/data"]);
});

test("keys stay hidden from an agent though steadyhand runs in their folder, unless its variable names that in full", () => {
  const home = folderWith(".aws/");
  const before = process.cwd();
  process.chdir(`${home}/.aws`);
  onTestFinished(() => process.chdir(before));
  const program = { writable: [], readOnly: [], description: "", variables: ["KEYS"] };
  const accessWith = (env: object) =>
    ruleAt(policyAt(home, { program, env: { HOME: home, ...env } }).rules, `${home}/.aws`).access;
  const given = [{}, { KEYS: "" }, { KEYS: "." }, { OTHER: `${home}/.aws` }, { KEYS: `${home}/.aws` }];
  expect(given.map(accessWith)).toEqual(["hidden", "hidden", "hidden", "hidden", "home"]);
});

const SSH_CONFIG = "/etc/ssh/ssh_config";

test.runIf(statSync(SSH_CONFIG, { throwIfNoEntry: false })?.uid === 0)(
  "a user's ssh gets its own copy of the machine's settings, unless a rule hides them",
  () => {
    pretend("getuid", () => 1000);
    const root = folderWith("h/");
    const argsWith = (rules: object) => bubblewrap("bwrap", policyIn(root, { h: "home", ...rules }), "/").args;
    const args = argsWith({});
    const [flag, copy] = args.slice(args.indexOf(realpathSync(SSH_CONFIG)) - 2);
    expect([flag, readFileSync(copy, "utf8")]).toEqual(["--ro-bind", readFileSync(SSH_CONFIG, "utf8")]);
    const hidden = argsWith({ "/": "hidden", "h/.ssh": "read" });
    expect(hidden[hidden.indexOf("--chdir") - 1]).toBe(`${root}/h/.read-only-home`);
  },
);

test.runIf(obeysPermissions())(
  "what a check leaves is removed though another folder there cannot be read",
  async () => {
    const root = folderWith("private/a-shut/");
    chmodSync(`${root}/private/a-shut`, 0);
    try {
      const clear = await watchForLeftovers(policyIn(root, {}));
      make(root, "private/left");
      await clear();
    } finally {
      chmodSync(`${root}/private/a-shut`, 0o700);
    }
    expect(entriesIn(root)).toEqual(["private/", "private/a-shut/"]);
  },
);
