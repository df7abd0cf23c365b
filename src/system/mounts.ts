// Tells whether a folder is on a network file system.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";

const NETWORK =
  /^(nfs4?|cifs|smb3|smbfs|afpfs|afs|ceph|lustre|webdav|davfs|fuse\.(sshfs|rclone|s3fs|gcsfuse|glusterfs))$/;

/** The type's name, or null if it is local. Where asking takes a process (macOS), only `thorough` asks. */
export function networkFileSystem(folder: string, { thorough }: { thorough: boolean }): string | null {
  if (existsSync("/proc/mounts")) return networkTypeIn(readFileSync("/proc/mounts", "utf8"), realpathSync(folder));
  if (!thorough || process.platform !== "darwin") return null;
  return networkTypeIn(execFileSync("/sbin/mount", { encoding: "utf8" }), realpathSync(folder));
}

/** Reads a mount table in the form of Linux's /proc/mounts or of macOS's `mount`. */
export function networkTypeIn(table: string, folder: string): string | null {
  let nearest = { point: "", type: "" };
  for (const line of table.split("\n")) {
    const [, escaped, type] = / on (\/.*) \((\w+)/.exec(line) ?? /^\S+ (\S+) (\S+)/.exec(line) ?? [];
    if (!escaped || !type) continue;
    const point = escaped.replaceAll("\\040", " ").replace(/\/?$/, "/");
    if (`${folder}/`.startsWith(point) && point.length >= nearest.point.length) nearest = { point, type };
  }
  return NETWORK.test(nearest.type) ? nearest.type : null;
}
