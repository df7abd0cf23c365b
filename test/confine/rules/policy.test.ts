// What each kind of program may write, read and not see.

import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { linkedPrograms } from "../../../src/confine/linked-programs.ts";
import { homeIn, policyFor, ruleAt, withRules } from "../../../src/confine/policy.ts";
import { realPath } from "../../../src/system/real-path.ts";
import { folderWith } from "./support.ts";

const HOME = "/People/me";
const CHECKOUT = `${HOME}/.steadyhand/checkouts/work`;
const agent = (more = {}) => ({ program: { writable: [], readOnly: [], description: "", variables: [], ...more } });

function policy({ env = {}, ...more } = {}) {
  return policyFor({
    ...{ program: "check", words: [], usersHome: HOME, checkout: CHECKOUT, privateFolder: "/own" },
    ...{ repository: [`${HOME}/code/app`], writable: [], visible: [] },
    steadyhand: { homes: [`${HOME}/.steadyhand`], readable: [`${HOME}/.steadyhand/repos/app.git`] },
    env: { HOME, XDG_RUNTIME_DIR: "/runtime", ...env },
    ...more,
  });
}

/** A path that is not full is in the home folder. */
const accessTo = (path, given = {}) =>
  ruleAt(policy(given).rules, realPath(path.startsWith("/") ? path : join(HOME, path))).access;

test.each([
  [`${CHECKOUT}/a`, "write"],
  [".npm/a", "write"],
  [".cargo/.package-cache", "write"],
  [".cargo/bin", "home"],
  [".bashrc", "home"],
  ["code/app/a", "read"],
  ["/etc/hosts", "read"],
  [".steadyhand/store.db", "hidden"],
  [".steadyhand/repos/app.git/objects", "read"],
  [".ssh/id", "hidden"],
  [".cache/git/credential", "hidden"],
  [".cache/pre-commit/a", "temporary"],
  ["/tmp/a", "temporary"],
  ["/var/tmp/a", "temporary"],
  ["/runtime/a", "temporary"],
  ["/runtime/bus", "hidden"],
])("a check's access to %s is %s", (path, access) => {
  expect(accessTo(path)).toBe(access);
});

describe("what the user opens", () => {
  test.each([
    [{ writable: ["~/data"] }, "data/a", "write"],
    [{ writable: ["/srv/~"] }, "/srv/~/a", "write"],
    [{ writable: ["/tmp"] }, "/tmp/a", "write"],
    [{ visible: ["/tmp"] }, "/tmp/a", "read"],
    [{ visible: ["/tmp/shared"] }, "/tmp/shared/a", "read"],
    [{ writable: ["/srv"], visible: ["/srv/a"] }, "/srv/a/b", "write"],
    [{ writable: ["~/.cache"] }, ".cache/pre-commit/a", "write"],
    [{ visible: ["~/.ssh"] }, ".ssh/id", "read"],
    [{ visible: ["~/.config"] }, ".config/gh/hosts.yml", "read"],
    [{ writable: ["~/.aws"] }, ".aws/credentials", "write"],
    [{ writable: ["~/code/app/out"] }, "code/app/out/a", "write"],
    [{ visible: ["/"] }, "/runtime/bus", "temporary"],
  ])("with %j, %s is %s", (given, path, access) => {
    expect(accessTo(path, given)).toBe(access);
  });

  test.each([
    [{ visible: ["~/.ssh"] }, ".aws/credentials", "hidden"],
    [{ visible: ["~"] }, ".aws/credentials", "hidden"],
    [{ visible: ["/People"] }, ".aws/credentials", "hidden"],
    [{ writable: ["~/.config"] }, ".config/gh/hosts.yml", "hidden"],
    [{ writable: ["~"] }, ".bashrc", "home"],
    [{ writable: ["~"] }, ".cache/pre-commit/a", "temporary"],
    [{ writable: ["~/code"] }, "code/app/a", "read"],
    [{ writable: ["~/code/app"] }, "code/app/a", "read"],
    [{ writable: ["~/.steadyhand"] }, ".steadyhand/store.db", "hidden"],
  ])("opens nothing else: with %j, %s is %s", (given, path, access) => {
    expect(accessTo(path, given)).toBe(access);
  });
});

describe("variables that move a folder", () => {
  test.each([
    [{ XDG_CONFIG_HOME: "/conf" }, "/conf/gh/hosts.yml", "hidden"],
    [{ XDG_CONFIG_HOME: "conf" }, ".config/gh/hosts.yml", "hidden"],
    [{ KUBECONFIG: "/one:/two" }, "/two", "hidden"],
    [{ GOCACHE: "/built" }, "/built/a", "write"],
    [{ TMPDIR: "/scratch" }, "/scratch/a", "temporary"],
    [{ TMPDIR: "/" }, "/etc/hosts", "read"],
    [{ GOCACHE: "/People" }, "/People/you", "read"],
    [{ GOCACHE: `${HOME}/code` }, "code/other", "home"],
  ])("with %j, %s is %s", (env, path, access) => {
    expect(accessTo(path, { env })).toBe(access);
  });

  test("take a credential's rule, or a cache's, with them", () => {
    const accesses = (names, inside = "") =>
      new Set(names.split(/\s+/).map((name) => accessTo(`/moved${inside}`, { env: { [name]: "/moved" } })));
    const credentials = `GNUPGHOME GH_CONFIG_DIR AWS_SHARED_CREDENTIALS_FILE AWS_WEB_IDENTITY_TOKEN_FILE CLOUDSDK_CONFIG
      GOOGLE_APPLICATION_CREDENTIALS AZURE_CONFIG_DIR`;
    const caches =
      "npm_config_cache NPM_CONFIG_CACHE YARN_CACHE_FOLDER PIP_CACHE_DIR UV_CACHE_DIR GOMODCACHE PNPM_HOME";
    expect([accesses(credentials), accesses(caches, "/store")]).toEqual([new Set(["hidden"]), new Set(["write"])]);
  });

  test("without one, the runtime folder is the user's usual one", () => {
    expect(accessTo(`/run/user/${process.getuid()}/bus`, { env: { XDG_RUNTIME_DIR: "" } })).toBe("hidden");
  });

  test("a program with a home of its own can neither write the user's nor see the credentials in either", () => {
    const paths = ["/bot/a", "/bot/.ssh/id", "a", ".ssh/id", ".npm/a"];
    const given = { env: { HOME: "/bot" }, writable: ["/People"] };
    expect(paths.map((path) => accessTo(path, given))).toEqual(["home", "hidden", "read", "hidden", "read"]);
  });

  test("nothing stands in for a home at the root, and an empty one is this process's", () => {
    expect(homeIn(policy({ env: { HOME: "/" } }).rules)).toBeUndefined();
    vi.stubEnv("HOME", "/People/usual");
    onTestFinished(() => vi.unstubAllEnvs());
    expect(homeIn(policy({ env: { HOME: "" } }).rules)).toBe("/People/usual");
  });
});

describe("credentials in variables", () => {
  const words = (text) => text.split(/\s+/);
  const SECRET = words(`SSH_AUTH_SOCK SSH_AGENT_PID SSH_ASKPASS GNUPGHOME GPG_AGENT_INFO DBUS_SESSION_BUS_ADDRESS
    GIT_ASKPASS GH_TOKEN GITHUB_PAT GH_ENTERPRISE_TOKEN GITLAB_TOKEN GITEA_ADMIN_TOKEN BITBUCKET_APP_PASSWORD
    AWS_ROLE_ARN GOOGLE_CREDENTIALS GOOGLE_APPLICATION_CREDENTIALS AZURE_CLIENT_SECRET ARM_ACCESS_KEY
    AZURE_STORAGE_KEY KUBECONFIG VAULT_TOKEN`);
  /** These may go on in any way. */
  const FAMILIES = words(`VSCODE_GIT_IPC_HANDLE AWS_SECRET_ACCESS_KEY AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN AWS_PROFILE
    CLOUDSDK_AUTH_ACCESS_TOKEN AZURE_CLIENT_CERTIFICATE AZURE_CLIENT_CERTIFICATE_PATH TF_TOKEN_app_example`);
  const DESKTOP = words("TMUX STY NVIM KITTY_LISTEN_ON SWAYSOCK I3SOCK VSCODE_IPC_HOOK VSCODE_IPC_HOOK_CLI");
  const withheld = (names, more = {}) =>
    policy({ env: Object.fromEntries(names.map((name) => [name, "x"])), ...more }).withheld;
  const ALL = [...SECRET, ...FAMILIES, ...DESKTOP];

  test("are withheld from a check and an agent, and setup lacks only those of the desktop", () => {
    expect([withheld(ALL), withheld(ALL, agent()), withheld(ALL, { program: "setup" })]).toEqual([ALL, ALL, DESKTOP]);
  });

  test("are told from names that only contain theirs", () => {
    const alike = [
      ...ALL.map((name) => `MY_${name}`),
      ...SECRET.map((name) => `${name}_URL`),
      "TMUX_CONF",
      "AWS_REGION",
    ];
    expect(withheld(alike)).toEqual([]);
  });

  test("go with their files to a program to which the user shows those", () => {
    expect(withheld(["GH_TOKEN", "AWS_PROFILE"], { visible: ["~/.config/gh"] })).toEqual(["AWS_PROFILE"]);
  });

  test("reach the agent that the user gave them to, with the file that they name and no other", () => {
    const given = { ...agent({ variables: ["KUBECONFIG", "UNSET"] }), env: { KUBECONFIG: "/its", GH_TOKEN: "x" } };
    expect([policy(given).withheld, accessTo("/its", given), accessTo(".kube/config", given)]).toEqual([
      ["GH_TOKEN"],
      "read",
      "hidden",
    ]);
  });
});

describe("an agent", () => {
  const LOGINS = ["/runtime/bus", ".config/gh", ".aws", ".config/gcloud", ".azure", ".ssh"];
  test.each([
    ['credentials_store = "keyring"', ["/runtime/bus"]],
    ["credentials_store='auto'", ["/runtime/bus"]],
    ['credentials_store = "file"', []],
    ["github-copilot/gpt", [".config/gh"]],
    ["copilot --acp", [".config/gh"]],
    ["copilot-instructions.md", []],
    ["CLAUDE_CODE_USE_BEDROCK", [".aws"]],
    ["CLAUDE_CODE_USE_VERTEX", [".config/gcloud"]],
    ["CLAUDE_CODE_USE_FOUNDRY", [".azure"]],
  ])("with %j sees only the credentials that it signs in with", (description, seen) => {
    const { rules } = policy(agent({ description }));
    expect(LOGINS.filter((path) => rules.get(path.startsWith("/") ? path : join(HOME, path)) !== "hidden")).toEqual(
      seen,
    );
  });

  test("can save a refreshed token, which setup cannot", () => {
    const givens = [agent({ description: "USE_BEDROCK" }), { program: "setup" }];
    expect(givens.map((given) => accessTo(".aws/sso/cache/a", given))).toEqual(["write", "home"]);
    expect(accessTo(".azure/a", agent({ description: "USE_FOUNDRY" }))).toBe("write");
  });

  test("writes its state, and its settings only if the user opens them", () => {
    const given = agent({ writable: ["~/.bot", "/srv/~", "/srv/$HOME"], readOnly: ["~/.bot/settings"] });
    const paths = [".bot/a", "/srv/~/a", "/srv/$HOME/a", ".bot/settings"];
    expect(paths.map((path) => accessTo(path, given))).toEqual(["write", "write", "write", "read"]);
    expect(accessTo(".bot/settings", { ...given, writable: ["~/.bot"] })).toBe("write");
  });

  test("has its folders made, and the user's, and caches only outside the home folder", () => {
    const given = { ...agent({ writable: ["~/.bot"] }), writable: ["/data"], env: { GOCACHE: "/built" } };
    expect(policy(given).toMake).toEqual([`${HOME}/.bot`, "/data", "/built"]);
  });

  test("and the user name the home folder by a `~` at the start alone", () => {
    const given = { ...agent({ writable: ["~", "/srv/~/a"] }), writable: ["~"] };
    expect(policy(given).toMake).toEqual([HOME, "/srv/~/a", HOME]);
  });

  test("can add to the folders of settings and data, those above caches, and those that it names", () => {
    const { extendable } = policy(agent({ addsTo: ["~/.bot/deep", "/outside", "~"] }));
    const inHome = [".config", ".local", ".local/share", ".local/state", ".cargo", ".bot", ".bot/deep"];
    expect(extendable).toEqual(expect.arrayContaining(inHome.map((path) => join(HOME, path))));
    expect(extendable.filter((path) => !path.startsWith(`${HOME}/`))).toEqual([]);
  });
});

describe("what must stay in view", () => {
  const SOCKETS = ["/runtime/docker.sock", "/runtime/podman"];

  test("is each full path in the command and in the variables that it gets, and where a link leads", () => {
    const root = folderWith("real", "link -> real");
    const { needed } = policy({
      words: ["run", `${root}/link`],
      env: { LIBS: "/one:two:/three", SSH_AUTH_SOCK: "/agent" },
    });
    expect(new Set(needed)).toEqual(
      new Set([`${root}/link`, `${root}/real`, HOME, "/runtime", "/one", "/three", ...SOCKETS]),
    );
  });

  test("is also the credentials that it keeps", () => {
    expect(policy({ program: "setup" }).needed).toContain("/runtime/bus");
  });

  test("is each step from a link on the PATH to its program", () => {
    const root = folderWith(
      "usr/bin/plain",
      "usr/bin/tool -> ../../hop",
      "hop -> real",
      "real",
      "bin/broken -> ../gone",
    );
    const PATH = `${root}/missing:${root}/usr/bin:${root}/bin:${root}/bin`;
    expect(linkedPrograms(PATH)).toEqual([`${root}/hop`, `${root}/real`, `${root}/gone`]);
    expect(policy({ env: { PATH } }).needed).toContain(`${root}/hop`);
  });

  test("is not looked for without end, nor in the system's folders or a relative one", () => {
    expect(linkedPrograms(folderWith("loop -> loop"))).toHaveLength(40);
    expect([linkedPrograms("/bin:/usr/bin/:/usr/sbin:node_modules/.bin"), linkedPrograms()]).toEqual([[], []]);
  });
});

test("a rule that is added outranks one for the same path, and none inside it", () => {
  const { rules } = withRules(policy(), "write", [`${HOME}/.steadyhand`, "/a"]);
  expect(ruleAt(rules, `${HOME}/.steadyhand/b`)).toEqual({ path: `${HOME}/.steadyhand`, access: "write" });
  expect(ruleAt(rules, `${HOME}/.steadyhand/repos/app.git/b`).access).toBe("read");
  expect([...rules.keys()]).toEqual([...rules.keys()].sort());
});
