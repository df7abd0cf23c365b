// The profile for macOS, as text. No test runs it.

import { expect, test } from "vitest";
import { policyFor } from "../../src/confine/policy.ts";
import { seatbelt } from "../../src/confine/seatbelt.ts";
import { realPath } from "../../src/system/real-path.ts";

const HOME = "/People/me";
const AGENT = {
  writable: [`${HOME}/.claude`, `${HOME}/Library/Keychains`],
  readOnly: [`${HOME}/.claude/settings.json`],
  description: "CLAUDE_CODE_USE_BEDROCK",
  variables: [],
};

function argumentsFor(program, checkout = `${HOME}/.steadyhand/checkouts/plan/work-1`) {
  const policy = policyFor({
    program,
    words: [],
    env: { HOME, XDG_RUNTIME_DIR: "/runtime", SSH_AUTH_SOCK: "/launchd/Listeners" },
    usersHome: HOME,
    checkout,
    privateFolder: "",
    repository: [`${HOME}/app`],
    steadyhand: { homes: [`${HOME}/.steadyhand`], readable: [`${HOME}/.steadyhand/repos/app.git`] },
    writable: ["/shared/cache"],
    visible: ["~/.kube"],
  });
  // These two are links on macOS.
  for (const path of ["/tmp", "/var/tmp"]) expect(policy.rules.delete(realPath(path))).toBe(true);
  return seatbelt("sandbox-exec", policy).args;
}

test.each([
  ["agent", AGENT],
  ["check", "check"],
  ["setup", "setup"],
])("the profile of %s", (name, program) =>
  expect(`${argumentsFor(program).join("\n")}\n`).toMatchFileSnapshot(`golden/${name}.txt`),
);

test("a path is a parameter, and never part of the profile", () => {
  const path = '/odd/") (allow default) ("';
  const [, profile, ...parameters] = argumentsFor("check", path);
  expect(profile).not.toContain("odd");
  expect(parameters).toContainEqual(expect.stringMatching(/^-DP\d+=\/odd\/"\) \(allow default\) \("$/));
});
