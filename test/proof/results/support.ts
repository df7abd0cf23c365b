// A small project in a scratch folder, and checks that are run in it.

import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import type { TryResult } from "../../../src/core/proof/runs.ts";
import { runCommand } from "../../../src/proof/run.ts";
import { createMasker } from "../../../src/system/secrets/masking.ts";
import { env, newHolder, scratchFolder } from "../../system/support.ts";

export const RUNNER_STOPPED = "[steadyhand: the test runner stopped before the end of its tests.";
export const SCRIPT_ENDED = "[steadyhand: the code under test ended the test script";

interface Options {
  folder?: string;
  results?: string[];
  secrets?: string[];
  env?: Record<string, string>;
}

export interface Project {
  root: string;
  check(command: string, options?: Options): Promise<TryResult>;
  /** Runs it as a setup command is run: without collecting. */
  setUp(command: string, options?: Options): Promise<TryResult>;
  /** Like `check`, and asserts that the exit code and output are the same without collecting, but for times. */
  checkUnchanged(command: string, options?: Options): Promise<TryResult>;
}

/** Its path has a space in it. `modules` is a folder to link as its node_modules. */
export function project(files: Record<string, string>, modules?: string): Project {
  const root = join(realpathSync(scratchFolder()), "my project");
  mkdirSync(root);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  if (modules) symlinkSync(modules, join(root, "node_modules"));
  const run = (command: string, options: Options, collects: boolean): Promise<TryResult> =>
    runCommand({
      command,
      cwd: join(root, options.folder ?? ""),
      // Rust's and Python's version managers need the home folder.
      env: { PATH: `${root}/node_modules/.bin:${env.PATH}`, HOME: homedir(), NO_COLOR: "1", ...options.env },
      holder: newHolder(),
      seconds: 110,
      masker: createMasker(options.secrets ?? []),
      signal: new AbortController().signal,
      collect: collects ? { root, results: options.results ?? [] } : undefined,
    });
  return {
    root,
    check: (command, options = {}) => run(command, options, true),
    setUp: (command, options = {}) => run(command, options, false),
    async checkUnchanged(command, options = {}) {
      const plain = await run(command, options, false);
      const collected = await run(command, options, true);
      expect(comparable(collected)).toEqual(comparable(plain));
      return collected;
    },
  };
}

function comparable({ exitCode, output }: TryResult): object {
  const timeless = output
    .replace(/\n\[steadyhand: .*\]\n$/, "")
    .replace(
      / ?\(?\b\d+(?:\.\d+)? ?m?s\b\)?(?:, estimated \d+ s)?|duration_ms:? [\d.]+|\d\d:\d\d:\d\d|(?<=') \(\d+\)/g,
      "",
    )
    .replace(/=+/g, "=");
  return { exitCode, output: timeless };
}

/** Each test as `status file: name`. */
export function listed({ report }: TryResult): string[] | undefined {
  return report?.tests.map(({ status, file, name }) => `${status} ${file}: ${name}`);
}

export function messages({ report }: TryResult): string[] {
  return report?.tests.flatMap(({ message }) => message ?? []) ?? [];
}

export function expectPass(result: TryResult): void {
  expect(result, result.output).toMatchObject({ exitCode: 0, ranNoTests: false });
}

/** It exited with 0, and does not pass for the reason that `sentence` gives. */
export function expectObjection(result: TryResult, sentence: string): void {
  expect(result, result.output).toMatchObject({ exitCode: 0, ranNoTests: true });
  expect(result.output).toContain(sentence);
}
