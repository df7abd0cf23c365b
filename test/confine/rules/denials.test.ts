// What a failed program printed is traced to the rule that refused it.

import { expect, test } from "vitest";
import { describeDenial, findDenial } from "../../../src/confine/denials.ts";
import { folderWith, policyIn } from "./support.ts";

const REFUSED = process.platform === "darwin" ? "Operation not permitted" : "Read-only file system";

/** In the output, "@" is the folder that all else is in. The result is "setting path toAdd". */
function denialIn(output: string): string | null {
  const root = folderWith("h/.ssh/id", "h/dir/", "h/my file", "t/a", "work/a", "link -> h/.ssh/id");
  const policy = policyIn(root, { h: "home", "h/.ssh": "hidden", t: "temporary", work: "write" });
  const denial = findDenial(policy, output.replaceAll("@", root));
  return denial && `${denial.setting} ${denial.path} ${denial.toAdd}`.replaceAll(`${root}/`, "");
}

test.each([
  [`touch: '@/h/my file': ${REFUSED}`, "h/my file h"],
  [`mkdir: ‘@/h/dir’: ${REFUSED}`, "h/dir h/dir"],
  [`@/h/dir/new: ${REFUSED}`, "h/dir/new h/dir"],
  [`open(@/h/a) to=@/h/b, ${REFUSED}`, "h/b h"],
  [`cp @/h/a @/work/a: ${REFUSED}`, "h/a h"],
  [`@/h/.read-only-home/dir/a: ${REFUSED}`, "h/dir/a h/dir"],
  [`@/h/a: ${REFUSED}\n@/h/b: ${REFUSED}\n@/h/c`, "h/b h"],
  [`@/h/a\n\n\n\n\n${REFUSED}`, "h/a h"],
  [`@/h/bin/sh.log: ${REFUSED}`, "h/bin/sh.log h/bin"],
  [`@/h/a\n\n\n\n\n\n${REFUSED}`, "null null"],
  [`/bin/sh: /usr/bin/bash: a/b: ${REFUSED}`, "null null"],
])("a refused write is found in %j", (output, expected) => {
  expect(denialIn(output)).toBe(`writable ${expected}`);
});

test.runIf(process.platform === "linux")(
  "on Linux, a refused write is known by its code too, and EPERM is none",
  () => {
    const outputs = ["EROFS: open '@/h/a'", "read-only filesystem @/h/a", "EPERM: open '@/h/a'"];
    expect(outputs.map(denialIn)).toEqual(["writable h/a h", "writable h/a h", null]);
  },
);

test.each([
  ["cat: @/h/.ssh/id: No such file or directory", "visible h/.ssh/id h/.ssh"],
  ["cat: @/link: Permission denied", "visible link h/.ssh"],
  ["@/h/.ssh/id not found\nENOENT: '@/t/a'\nreading @/h/.ssh/id", "visible t/a t/a"],
  ["@/h/.ssh/other: No such file", null],
  ["@/h/dir: Permission denied", null],
  ["reading @/h/.ssh/id", null],
  ["Permission denied", null],
  [`${"x".repeat(2000)} ${REFUSED}`, null],
])("a hidden file is named only if it exists and was missed (%#)", (output, expected) => {
  expect(denialIn(output)).toBe(expected);
});

test("the advice names the path, and the setting to add it to", () => {
  const advice = (what, key) => `If that is needed, the user can add ${what} to "${key}" in steadyhand's config.json.`;
  expect([
    describeDenial({ path: "/a/b", setting: "writable", toAdd: "/a" }),
    describeDenial({ path: null, setting: "writable", toAdd: null }, "agents.x.writable"),
    describeDenial({ path: "/a/b", setting: "visible", toAdd: "/a" }),
  ]).toEqual([
    `Confinement refused a write to /a/b. ${advice('"/a"', "confine.writable")}`,
    `Confinement refused a write. ${advice("its folder", "agents.x.writable")}`,
    `Confinement hides /a/b. ${advice('"/a"', "confine.visible")}`,
  ]);
});
