import { readdirSync, realpathSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { openStore } from "../../src/store/store.ts";
import { networkTypeIn } from "../../src/system/mounts.ts";
import { scratchFolder } from "../system/support.ts";

const machine = vi.hoisted(() => ({ mounts: "" }));

// Mounting takes privileges and a server, so only the kernel's table is stood in for.
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return {
    ...fs,
    existsSync: (path) => path === "/proc/mounts" || fs.existsSync(path),
    readFileSync: (path, options) => (path === "/proc/mounts" ? machine.mounts : fs.readFileSync(path, options)),
  };
});

const LINUX = `/dev/sda1 / ext4 rw 0 0
server:/home /home nfs4 rw 0 0
/dev/sdb1 /home/ada/local xfs rw 0 0
//nas/share /mnt/my\\040share cifs rw 0 0
/dev/sdc1 /srv ext4 rw 0 0
ada@host: /srv fuse.sshfs rw 0 0`;

const MACOS = `/dev/disk3s1 on / (apfs, local, journaled)
//ada@nas/share on /Volumes/My Share (smbfs, nodev, nosuid, mounted by ada)`;

test.each([
  ["/home/ada/.steadyhand", "nfs4", LINUX],
  ["/home", "nfs4", LINUX],
  ["/homework", null, LINUX],
  ["/home/ada/local/state", null, LINUX],
  ["/mnt/my share/state", "cifs", LINUX],
  ["/srv/state", "fuse.sshfs", LINUX],
  ["/Volumes/My Share/state", "smbfs", MACOS],
  ["/Users/ada", null, MACOS],
])("the network file system of %s is %s", (folder, type, table) => {
  expect(networkTypeIn(table, folder)).toBe(type);
});

test("a home on a network file system is refused before anything is written there", async () => {
  const home = realpathSync(scratchFolder());
  machine.mounts = `${LINUX}\nserver:/state ${home} nfs rw 0 0`;
  await expect(openStore(home, { create: true })).rejects.toMatchObject({
    code: "STORE_UNSUPPORTED",
    message: expect.stringMatching(/\(nfs\).*STEADYHAND_HOME/),
  });
  expect(readdirSync(home)).toEqual([]);
});
