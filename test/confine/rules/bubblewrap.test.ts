// The arguments that bubblewrap is given, and the folders that stand in for others.

import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { bubblewrap } from "../../../src/confine/bubblewrap.ts";
import { watchForLeftovers } from "../../../src/confine/leftovers.ts";
import { standInFor } from "../../../src/confine/policy.ts";
import { layOutHome } from "../../../src/confine/private-home.ts";
import { confine, findSystem, howToAllow } from "../../../src/confine/system.ts";
import { entriesIn, folderWith, make, policyIn } from "./support.ts";

const BUBBLEWRAP = { name: "bubblewrap", program: "bwrap" };

function asUser(id: number): void {
  const { getuid } = process;
  process.getuid = () => id;
  onTestFinished(() => void Object.assign(process, { getuid }));
}

/** Those after the root's own, one to a line, with paths from `root`. A stand-in is "(path)". */
function mountsIn(args: string[], root: string, policy): string[] {
  const standIns = new Map([...policy.rules.keys()].map((path) => [standInFor(policy, path), `(${path})`]));
  const words = args
    .slice(args.indexOf("/proc") + 1, args.indexOf("--chdir"))
    .map((word) => standIns.get(word) ?? word);
  return words
    .join(" ")
    .replaceAll(`${root}/`, "")
    .split(/ (?=--)/)
    .filter(Boolean);
}

function mounts(entries: string[], rules, more = {}): string[] {
  const root = folderWith(...entries);
  const policy = policyIn(root, rules, more);
  return mountsIn(bubblewrap("bwrap", policy, "/").args, root, policy);
}

test("a program gets its own processes and a read-only view of everything, and root loses its rights", () => {
  const wrapped = (id, rules = {}) => {
    asUser(id);
    return bubblewrap("bwrap", policyIn("/", rules), "/work");
  };
  const processes = ["--unshare-pid", "--as-pid-1", "--die-with-parent", "--new-session"];
  const view = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"];
  const command = ["--chdir", "/work", "/bin/sh", "-c", expect.stringContaining('exec "$@"'), "steadyhand"];
  expect(wrapped(1000)).toEqual({ command: "bwrap", args: [...processes, ...view, ...command], reportsExit: true });
  expect(wrapped(0).args).toEqual([...processes, "--cap-drop", "ALL", ...view, ...command]);
  expect(wrapped(1000, { "/": "write" }).args.slice(4, 7)).toEqual(["--bind", "/", "/"]);
});

describe("mounts", () => {
  test("are made only where the access changes, and for what exists", () => {
    const rules = { a: "write", "a/b": "write", "a/b/c": "read", "a/b/c/d": "read", missing: "write" };
    expect(mounts(["a/b/c/d/"], rules)).toEqual(["--bind a a", "--ro-bind a/b/c a/b/c"]);
  });

  test("hide a file and a folder, which is sealed after what is shown in it", () => {
    const rules = { file: "hidden", s: "hidden", "s/inner": "hidden", "s/work": "write" };
    expect(mounts(["file", "s/inner/", "s/work/"], rules)).toEqual([
      "--ro-bind /dev/null file",
      "--tmpfs s",
      "--bind s/work s/work",
      "--remount-ro s",
    ]);
  });

  test("give a device that is opened, and not one that is hidden", () => {
    expect(mounts([], { "/dev/null": "write", "/dev/random": "hidden", "/dev/zero": "read" })).toEqual([
      "--dev-bind /dev/null /dev/null",
      "--ro-bind /dev/null /dev/random",
      "--dev-bind /dev/zero /dev/zero",
    ]);
  });

  test("replace a temporary folder, and show in it only what is needed and not hidden", () => {
    const entries = ["t/tool/bin", "t/other", "t/key", "t/deep/key", "t/out/", "t/work/a/", "tt/a"];
    const rules = { t: "temporary", "t/key": "hidden", "t/deep/key": "hidden", "t/out": "write", "t/work/a": "write" };
    expect(mounts(entries, rules, { needed: ["t/tool/bin", "t/missing", "t/key", "tt/a"] })).toEqual([
      "--bind (t) t",
      "--bind t/out t/out",
      "--ro-bind t/tool t/tool",
      "--ro-bind t/work t/work",
      "--bind t/work/a t/work/a",
    ]);
  });

  test("hide a credential in the home folder by each path that leads to it", () => {
    const rules = { h: "home", "h/.ssh": "hidden", "h/code": "read", "h/code/key": "hidden", out: "hidden" };
    expect(mounts(["h/.ssh/id", "h/code/key", "h/tool/bin", "out"], rules, { needed: ["h/tool/bin"] })).toEqual([
      "--bind (h) h",
      "--ro-bind h h/.read-only-home",
      "--tmpfs h/.read-only-home/.ssh",
      "--ro-bind h/code h/code",
      "--ro-bind /dev/null h/code/key",
      "--ro-bind /dev/null h/.read-only-home/code/key",
      "--ro-bind h/tool h/tool",
      "--ro-bind /dev/null out",
      "--remount-ro h/.read-only-home/.ssh",
    ]);
  });

  test("stand on folders that only the user can enter, of which a temporary one starts empty", () => {
    const root = folderWith("t/a", "h/a");
    const policy = policyIn(root, { t: "temporary", h: "home" });
    bubblewrap("bwrap", policy, "/");
    expect(["t", "h"].map((path) => entriesIn(standInFor(policy, join(root, path)), root))).toEqual([
      [],
      ["a -> h/.read-only-home/a"],
    ]);
    expect(statSync(standInFor(policy, `${root}/t`)).mode & 0o777).toBe(0o700);
  });

  // Only root can make files that root owns.
  test.runIf(process.getuid() === 0)("give a user's ssh its own copy of root's settings, if it has the keys", () => {
    const root = folderWith("h/.ssh/config", "shown", "kept");
    writeFileSync(`${root}/h/.ssh/config`, `Include ${root}/shown ${root}/kept`);
    writeFileSync(`${root}/shown`, "Host *");
    const copies = (id, more = {}) => {
      asUser(id);
      const policy = policyIn(root, { h: "home", kept: "hidden", "/etc": "hidden", ...more });
      return mountsIn(bubblewrap("bwrap", policy, "/").args, root, policy).filter((line) => line.includes(" private/"));
    };
    const [flag, copy, place] = copies(1000).join(" ").split(" ");
    expect([flag, readFileSync(join(root, copy), "utf8"), place]).toEqual(["--ro-bind", "Host *", "shown"]);
    expect([copies(1000).length, statSync(join(root, copy)).mode & 0o777]).toEqual([1, 0o600]);
    expect([copies(0), copies(1000, { "h/.ssh": "hidden" })]).toEqual([[], []]);
  });
});

describe("the folder that stands in for the home", () => {
  function home(...entries: string[]) {
    const root = folderWith("h/", "own/", ...entries);
    const layOut = (rules = {}, { needed = [], extendable = [] } = {}) => {
      const policy = policyIn(root, rules, { needed, extendable });
      const toMount = layOutHome(`${root}/h`, `${root}/own`, policy, policy.needed);
      return [entriesIn(`${root}/own`, root), toMount.map((path) => path.replace(`${root}/`, ""))];
    };
    return { root, layOut };
  }
  const linked = (name) => `${name} -> h/.read-only-home/${name}`;

  test("links to the user's files, but not to one with a rule, and a link leads where it did", () => {
    const { layOut } = home("h/a", "h/dir/b", "h/.ssh/id", "far", "h/link -> ../far");
    expect(layOut({ "h/.ssh": "hidden" })).toEqual([[linked("a"), linked("dir"), "link -> far"], []]);
  });

  test("has a folder mounted that holds something needed, and links to a file or a link that is", () => {
    const { layOut } = home("h/tool/bin", "h/file", "far/bin", "h/link -> ../far");
    const needed = ["h/tool/bin", "h/file", "h/link/bin"];
    expect(layOut({}, { needed })).toEqual([[linked("file"), "link -> far"], ["h/tool"]]);
  });

  test("has a folder of its own where a program may add, also behind a link, unless a rule or a file is there", () => {
    const { layOut } = home(
      "h/.config/a",
      "far/b",
      "h/.data -> ../far",
      "h/.file",
      "h/.ruled/c",
      "h/.broken -> ../gone",
    );
    const extendable = ["h/.config", "far", "h/.file", "h/.ruled", "h/.broken"];
    expect(layOut({ "h/.ruled": "hidden" }, { extendable })).toEqual([
      [linked(".broken"), ".config/", linked(".config/a"), ".data/", ".data/b -> far/b", linked(".file")],
      [],
    ]);
  });

  test("loses the link to a file that has since been hidden or deleted, and keeps what the program added", () => {
    const { root, layOut } = home("h/key", "h/old", "h/same", "own/added", "own/its -> added");
    layOut();
    const made = statSync(`${root}/own`, { bigint: true }).mtimeNs;
    layOut();
    expect(statSync(`${root}/own`, { bigint: true }).mtimeNs).toBe(made);
    rmSync(`${root}/h/old`);
    expect(layOut({ "h/key": "hidden" })).toEqual([["added", "its -> added", linked("same")], []]);
  });

  test("gives way to what the user has made since under the same name", () => {
    const { layOut } = home("h/a", "own/a/deep", "h/b", "own/b", "h/c", "own/c -> elsewhere", "h/d/", "own/d");
    expect(layOut()).toEqual([["a", "b", "c", "d"].map(linked), []]);
  });

  test("keeps each mount point that fits, since another program may be using it", () => {
    const { layOut } = home(
      "h/dir/",
      "own/dir/",
      "h/file",
      "own/file",
      "h/was-file/",
      "own/was-file",
      "h/was-dir",
      "own/was-dir/",
    );
    expect(layOut({ "h/file": "write", "h/was-file": "write", "h/was-dir": "write" })).toEqual([
      ["dir/", "file"],
      ["h/dir"],
    ]);
  });

  test("keeps what a program added to a folder of its own, and mounts nothing over a link of the user's", () => {
    const { layOut } = home("h/.config/", "own/.config/added", "far/tool/bin", "h/.data -> ../far");
    expect(layOut({}, { extendable: ["h/.config", "far"], needed: ["h/.data/tool/bin"] })).toEqual([
      [".config/", ".config/added", ".data/", ".data/tool -> far/tool"],
      [],
    ]);
  });

  test("is empty for a home that does not exist", () => {
    const root = folderWith("own/");
    expect([layOutHome(`${root}/h`, `${root}/own`, policyIn(root, {}), []), entriesIn(`${root}/own`)]).toEqual([
      [],
      [],
    ]);
  });
});

describe("what a check leaves in its home and temporary folders", () => {
  test("is removed, but for caches and what was there, and no link is followed", async () => {
    const root = folderWith("far/");
    const policy = policyIn(root, {
      h: "home",
      "h/.cargo/registry": "write",
      "h/shown": "read",
      "i/out": "write",
      t: "temporary",
    });
    const [home, temporary] = ["h", "t"].map((path) => standInFor(policy, join(root, path)));
    make(home, "setup/made", `link -> ${root}/far`);
    const clear = await watchForLeftovers(policy);
    make(home, "new/deep", "setup/new", ".cargo/registry/crate/a", ".cargo/config", "shown", "out");
    make(temporary, "lock");
    make(root, "far/users");
    await clear();
    const cache = [".cargo/", ".cargo/registry/", ".cargo/registry/crate/", ".cargo/registry/crate/a"];
    expect(entriesIn(home, root)).toEqual([...cache, "link -> far", "setup/", "setup/made"]);
    expect([existsSync(temporary), entriesIn(`${root}/far`)]).toEqual([false, ["users"]]);
  });

  test("is removed where nothing stands in for the home, and nothing was there before", async () => {
    const root = folderWith();
    const clear = await watchForLeftovers(policyIn(root, { work: "write" }));
    make(root, "private/t/a");
    await clear();
    expect(entriesIn(root)).toEqual(["private/"]);
  });
});

describe("a confined launch", () => {
  const LAUNCH = { command: "x", args: ["y"], cwd: "/work", env: { KEPT: "1", TOKEN: "2" } };

  test("lacks the withheld variables, and has the paths that it asks for and no others", () => {
    const root = folderWith("s/in/", "s/out/");
    const policy = policyIn(root, { s: "hidden" }, { withheld: ["TOKEN"] });
    const wrapper = bubblewrap("bwrap", policy, "/work");
    expect(confine(BUBBLEWRAP, policy, LAUNCH)).toEqual({ ...LAUNCH, env: { KEPT: "1" }, wrapper });
    const { args } = confine(BUBBLEWRAP, policy, {
      ...LAUNCH,
      reads: [`${root}/s/in`],
      writes: [`${root}/s/out`],
    }).wrapper;
    expect(mountsIn(args, root, policy).slice(1, 3)).toEqual(["--ro-bind s/in s/in", "--bind s/out s/out"]);
  });

  test("has its missing folders made for the user alone, where they can be", () => {
    const root = folderWith("file");
    confine(BUBBLEWRAP, policyIn(root, {}, { toMake: ["file/a", "a/b"] }), LAUNCH);
    expect([entriesIn(root), statSync(`${root}/a/b`).mode & 0o777]).toEqual([["a/", "a/b/", "file"], 0o700]);
  });

  test("on macOS has a profile with the policy's rules alone", () => {
    const { command, args } = confine(
      { name: "seatbelt", program: "exec" },
      policyIn("/", { s: "hidden" }),
      LAUNCH,
    ).wrapper;
    expect([command, args.slice(2)]).toEqual(["exec", ["-DP0=/s", "--"]]);
  });
});

describe("whether the machine can confine", () => {
  const onLinux = test.runIf(process.platform === "linux");
  function machine(script: string, shell = "/bin/sh") {
    const PATH = folderWith();
    const install = (text) => writeFileSync(`${PATH}/bwrap`, `#!${shell}\n${text}`, { mode: 0o755 });
    install(script);
    return { PATH, install, find: () => findSystem({ PATH, MARK: "given" }) };
  }

  onLinux("is no, with what to install, where there is no bubblewrap", () => {
    const none = {
      name: "none",
      why: "bubblewrap is not installed.",
      fix: expect.stringMatching(/^Run `sudo \w.* bubblewrap`\.$/),
    };
    expect([findSystem({}), findSystem({ PATH: folderWith() })]).toEqual([none, none]);
  });

  onLinux("is found by a trial, of which only a success is remembered", () => {
    const { PATH, install, find } = machine("exit 3");
    expect(find()).toEqual({
      name: "none",
      why: `${PATH}/bwrap does not work here: exit code 3.`,
      fix: expect.stringMatching(/\w/),
    });
    install('echo >&3 && printf "%s\\n" "$MARK" "$@" > "$0.asked"');
    expect(find()).toEqual({ name: "bubblewrap", program: `${PATH}/bwrap` });
    expect(readFileSync(`${PATH}/bwrap.asked`, "utf8")).toMatch(
      /^given\n--unshare-pid\n.*--chdir\n\/\n.*\n\/bin\/sh\n-c\n:\n$/s,
    );
    install("exit 1");
    expect(find().name).toBe("bubblewrap");
  });

  onLinux("is no on a macOS whose sandbox does not start", () => {
    Object.defineProperty(process, "platform", { value: "darwin" });
    onTestFinished(() => void Object.defineProperty(process, "platform", { value: "linux" }));
    expect(findSystem({})).toEqual({
      name: "none",
      why: expect.stringMatching(/^\/usr\/bin\/sandbox-exec does not work here: .*ENOENT\.$/),
      fix: "Start steadyhand outside any other sandbox.",
    });
  });

  const adviceWith = (files) => howToAllow((path) => files[path] ?? null);

  test.each([
    ["kernel/apparmor_restrict_unprivileged_userns", 1, 0],
    ["kernel/unprivileged_userns_clone", 0, 1],
    ["user/max_user_namespaces", 0, 15000],
  ])("is no with the setting to change, where %s is %i", (file, blocks, allows) => {
    const advice = (value) => adviceWith({ [`/proc/sys/${file}`]: `${value}\n` });
    expect(advice(blocks)).toContain(`\`sudo sysctl -w ${file.replace("/", ".")}=${allows}\``);
    expect(advice(allows)).not.toContain("sysctl");
  });

  test.each(["/.dockerenv", "/run/.containerenv"])("is no with advice for a container, where %s is", (path) => {
    expect(adviceWith({ [path]: "" })).toContain("--privileged");
  });

  test.each([
    ["ID=rocky\nID_LIKE=rhel", "dnf install"],
    ["ID=arch", "pacman -S"],
    ["ID=opensuse-leap", "zypper install"],
    ["ID=alpine", "apk add"],
    ["ID=debian\nVARIANT_ID=search", "apt-get install"],
    [null, "apt-get install"],
  ])("is otherwise no with how to install it on %j", (release, command) => {
    expect(adviceWith({ "/etc/os-release": release })).toContain(`run \`sudo ${command} bubblewrap\``);
  });

  onLinux("is no in the program's own first words, or with why it did not start", () => {
    expect(machine("printf '\\nNo uid.map here.\\nMore.\\n' >&2; exit 1").find().why).toMatch(
      / here: No uid\.map here\.$/,
    );
    expect(machine("", "/missing/sh").find().why).toMatch(/ here: .*ENOENT\.$/);
  });
});
