// Keeps on disk which process leads each program of a holder, for a system where marks cannot always be read.
//
// macOS shows no environment for Apple's own programs, such as `bash`, `zsh` and `sleep`. After a holder's death, these
// records are all that leads to a script that it left running.

import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileNameFor } from "./files.ts";
import { homeFolder } from "./home.ts";

export interface LeaderRecord {
  /** Also the id of its process group. */
  pid: number;
  /** Missing if it had gone before it could be looked up. */
  started?: string;
  /** The real path of the folder that it was started in. */
  folder: string;
}

// They lie in the home itself, so that a command which keeps nothing there, such as `prove`, leaves no folder behind.
const prefixOf = (holder: string): string => `leader-${fileNameFor(holder)}-`;
const fileOf = (holder: string, pid: number): string => join(homeFolder(), prefixOf(holder) + pid);

export function recordLeader(holder: string, leader: LeaderRecord): void {
  try {
    writeFileSync(fileOf(holder, leader.pid), JSON.stringify(leader));
  } catch {} // there is no home, and so no checkout to use again; or this steadyhand is itself confined
}

/** For a leader whose processes are all proven gone. */
export function forgetLeader(holder: string, pid: number): void {
  if (existsSync(fileOf(holder, pid))) rmSync(fileOf(holder, pid), { force: true });
}

export function leadersOf(holder: string): LeaderRecord[] {
  const names = existsSync(homeFolder()) ? readdirSync(homeFolder()) : [];
  return names
    .filter((name) => name.startsWith(prefixOf(holder)))
    .flatMap((name): LeaderRecord[] => {
      try {
        return [JSON.parse(readFileSync(join(homeFolder(), name), "utf8"))];
      } catch {
        return []; // forgotten meanwhile, or cut short by a power loss, which no process outlives
      }
    });
}
