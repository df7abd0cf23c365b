// The file from which a holder's tool servers read the fingerprints of its secrets.
//
// They are not put in a variable: its size is limited, and some agents put a tool server's variables on a command line.

import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { listIfThere } from "../../system/files.ts";
import { machineName, processTable } from "../../system/process-table.ts";
import { fingerprint } from "../../system/secrets/fingerprints.ts";

/** `work` gets the path of a file that only the user can read, and that is gone when it ends. */
export async function withFingerprintFile<T>(
  { home, holder }: { home: string; holder: string },
  secrets: string[],
  work: (path: string) => Promise<T>,
): Promise<T> {
  const path = join(folderIn(home), `${process.pid}-${holder}`);
  await mkdir(folderIn(home), { recursive: true, mode: 0o700 });
  try {
    await writeFile(path, JSON.stringify(fingerprint(secrets)), { mode: 0o600 });
    return await work(path);
  } finally {
    await rm(path, { force: true });
  }
}

/** Removes the files of processes that were killed. */
export async function sweepFingerprintFiles(home: string): Promise<void> {
  const folder = folderIn(home);
  for (const name of await listIfThere(folder)) {
    const pid = /^(\d+)-/.exec(name)?.[1];
    if (pid && !processTable.find(Number(pid))) await rm(join(folder, name), { force: true });
  }
}

/** One for each machine, since a process id means nothing on another that shares the home. */
function folderIn(home: string): string {
  return join(home, "fingerprints", encodeURIComponent(machineName()));
}
