// Feeds a collector what a check would have printed and written, and starts no process.

import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startCollecting } from "../../../src/proof/results/collect.ts";
import { createMasker } from "../../../src/system/secrets/masking.ts";
import { scratchFolder } from "../../system/support.ts";

type Files = Record<string, string>;

export function write(root: string, files: Files): string {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

export const folderWith = (files: Files = {}): string => write(realpathSync(scratchFolder()), files);

interface Run {
  command?: string;
  files?: Files;
  /** Where it runs, from the root. */
  folder?: string;
  output?: string;
  /** The records of each process. In them and in the output, "@/" is the root. */
  processes?: (object | string)[][];
  /** The files that it writes. Those that end in .xml are its JUnit files. */
  writes?: Files;
  succeeded?: boolean;
  /** The output of any command that is run beside it. */
  beside?: string;
}

export async function collect({
  command = "check",
  folder = "",
  output = "",
  processes = [],
  succeeded = true,
  ...run
}: Run) {
  const root = folderWith(run.files);
  const cwd = join(root, folder);
  const rooted = (text: string): string => text.replaceAll("@/", `${root}/`);
  const collector = startCollecting(
    { root, results: ["*.xml"] },
    { command, cwd, env: {}, masker: createMasker(["open-sesame"]) },
  );
  const ranBeside: string[] = [];
  try {
    for (const line of output.split("\n")) collector.read(rooted(line));
    for (const [index, records] of processes.entries()) {
      const lines = records.map((record) => (typeof record === "string" ? record : JSON.stringify(record)));
      writeFileSync(join(collector.needs.writes[0], `${index}`), rooted(lines.join("\n")));
    }
    write(cwd, run.writes ?? {});
    const collected = await collector.finish(succeeded, async (beside, at, read) => {
      ranBeside.push(`${at.replace(root, "@")}: ${beside}`);
      for (const line of (run.beside ?? "").split("\n")) read(line);
    });
    const { tests = [], ...report } = collected.report ?? {};
    return {
      ...collected,
      ...report,
      ranBeside,
      tests: tests.map(({ status, file, name }) => `${status} ${file}: ${name}`),
      messages: tests.flatMap(({ message }) => message ?? []),
    };
  } finally {
    collector.close();
  }
}

export const STOPPED = "the test runner stopped before the end of its tests. Does the code exit early?";
export const counts = (passed: number, failed = 0, skipped = 0) => ({ passed, failed, skipped });
