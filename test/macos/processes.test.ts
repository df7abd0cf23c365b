// Finding what a dead holder left, where `ps` shows no environment for the system's own programs.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readlinkSync } from "node:fs";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { Folder } from "../../src/checkouts/folder.ts";
import { leadersOf, recordLeader } from "../../src/system/leaders.ts";
import { millisecondsIn } from "../../src/system/process-activity.ts";
import { type ListingProgram, processTable, psTable } from "../../src/system/process-table.ts";
import { endStrays, findStrays, mayBeInUse, sendSignal, supervise } from "../../src/system/processes.ts";
import { env, isAlive, newHolder, nextOutput, scratchFolder } from "../system/support.ts";

describe("samples in Apple's form", () => {
  const STATES = `    1     0     1 Ss   Mon Dec  7 08:01:02 2026    
  501     1   501 S+   Thu Dec 31 00:43:04 2026    
  502   501   501 Z    Thu Dec 31 00:43:05 2026    
98765     1   501 RN   Thu Dec 31 00:43:06 2026    
`;
  const COMMANDS = `    1 /sbin/launchd
  501 /opt/homebrew/bin/node agent.js
  502 <defunct>
  503 /opt/homebrew/bin/rg STEADYHAND_MARK_h=
98765 /bin/bash ./build.sh
`;
  const WITH_ENVIRONMENT = COMMANDS.replace("agent.js", "agent.js HOME=/Users/jo STEADYHAND_MARK_h=1.");
  const FOLDERS = "p501\nfcwd\nn/Users/jo/my work\np98765\nfcwd\nn/Users/jo/\\xc5\\xbelu\\xc5\\xa5\n";
  const table = psTable("-E", (name, args) => {
    if (name === "lsof") return FOLDERS;
    return args.includes("-E") ? WITH_ENVIRONMENT : args.includes("-ww") ? COMMANDS : STATES;
  });

  test("give each live process, its mark where that shows, and its folder", () => {
    expect(table.list().map(({ pid, parent, group, started }) => [pid, parent, group, started])).toEqual([
      [1, 0, 1, "Mon Dec 7 08:01:02 2026"],
      [501, 1, 501, "Thu Dec 31 00:43:04 2026"],
      [98765, 1, 501, "Thu Dec 31 00:43:06 2026"],
    ]);
    expect(table.withVariable("STEADYHAND_MARK_h=")).toEqual([501]);
    expect(["/Users/jo/žluť", "/Users/jo/my"].map((folder) => mayBeInUse(folder, table))).toEqual([true, false]);
  });

  test("no answer from lsof leaves every folder in doubt", () => {
    expect(
      mayBeInUse(
        "/any",
        psTable("-E", () => ""),
      ),
    ).toBe(true);
  });
});

function folderOf(pid: string): string[] {
  try {
    return [`p${pid}\nfcwd\nn${readlinkSync(`/proc/${pid}/cwd`)}\n`];
  } catch {
    return [];
  }
}

/** Linux's own listings, with no environment for any process. */
const standIn: ListingProgram = (name, args) =>
  name === "ps"
    ? execFileSync(
        "/bin/ps",
        args.filter((arg) => arg !== "-E"),
        { encoding: "latin1" },
      )
    : readdirSync("/proc").filter(Number).flatMap(folderOf).join("");
const table = process.platform === "darwin" ? psTable("-E") : psTable("-E", standIn);

describe("a shell script of a dead holder", () => {
  beforeEach(() => {
    vi.stubEnv("STEADYHAND_HOME", scratchFolder());
    return () => vi.unstubAllEnvs();
  });

  /** The script prints the pid of a process that stays. */
  async function start(script: string) {
    const [holder, cwd] = [newHolder(), scratchFolder()];
    const program = supervise({ command: "/bin/sh", args: ["-c", script], cwd, env, holder }, table);
    const stray = Number(await nextOutput(program.child));
    onTestFinished(() => void (isAlive(stray) && sendSignal(stray, "SIGKILL")));
    return { holder, cwd, program, stray };
  }

  test.each([
    ["its leader lives", "cd /; /bin/sleep 600 & echo $!; wait", false],
    ["its leader has gone", "/bin/sleep 600 & echo $!", true],
  ])("is found and ended while %s", async (_, script, orphaned) => {
    const { holder, program, stray } = await start(script);
    if (orphaned) await program.exited;
    expect(findStrays(holder, table)).toContain(stray);
    expect(await endStrays(holder, table)).toBe(true);
    expect([isAlive(stray), leadersOf(holder)]).toEqual([false, []]);
  });

  test("is neither ended nor proven gone where its group may be a stranger's", async () => {
    const { holder, program, stray } = await start("cd /; /bin/sleep 600 & echo $!");
    await program.exited;
    expect([await endStrays(holder, table), isAlive(stray)]).toEqual([false, true]);
  });

  test("is not confused with a process that has its pid now", async () => {
    const { cwd, stray } = await start("echo $$; exec /bin/sleep 600");
    const dead = newHolder();
    recordLeader(dead, { pid: stray, started: "Mon Dec 7 08:01:02 2026", folder: cwd });
    expect([await endStrays(dead, table), isAlive(stray), leadersOf(dead)]).toEqual([true, true, []]);
  });

  test("keeps its checkout from being used again, even with no mark and in a group of its own", async () => {
    const { workingFolders } = processTable;
    processTable.workingFolders = table.workingFolders;
    onTestFinished(() => void Object.assign(processTable, { workingFolders }));
    const folder = new Folder(scratchFolder());
    const script = spawn("/bin/sleep", ["600"], { cwd: folder.path, env: {}, detached: true });
    onTestFinished(() => void script.kill());
    expect(await folder.recoverFrom(newHolder())).toBe(false);
    script.kill();
    await once(script, "exit");
    expect(await folder.recoverFrom(newHolder())).toBe(true);
  });

  test("leaves no record once it has been ended", async () => {
    const { holder, program } = await start("/bin/sleep 600 & echo $!; wait");
    expect(leadersOf(holder)).toHaveLength(1);
    await program.end();
    expect(leadersOf(holder)).toEqual([]);
  });
});

test("the processor time that ps prints is read in each of its forms", () => {
  expect(["0:00.03", "125:07.50", "01:02:03"].map(millisecondsIn)).toEqual([30, 7_507_500, 3_723_000]);
});
