// Runs git. Every call goes through here, so that no inherited variable, hook or setting changes what it does.

import { spawn } from "node:child_process";
import { type ErrorCode, Failure, hasCode } from "../core/errors.ts";
import { duration } from "../core/words.ts";
import { type Environment, newMark, sendSignal } from "../system/processes.ts";

export interface GitOptions {
  cwd: string;
  /** Read the user's own git settings. Only for what needs their identity, credentials or trusted folders. */
  asUser?: boolean;
  holder?: string;
  config?: string[];
  env?: Environment;
  input?: string;
  /** Of input and output. "latin1" leaves any bytes unchanged. */
  encoding?: "utf8" | "latin1";
  /** Exit codes other than 0 that are an answer, not an error. */
  allow?: number[];
  /** Stops git once it has printed more than this. */
  maxBytes?: number;
  /** Stops git and all that it started after this long, as a failure. */
  timeoutMs?: number;
  /** Gets the output as it comes, in place of `stdout`. */
  onOutput?(chunk: Buffer): void;
}

/** One entry of git's config. */
export type Setting = [key: string, value: string];

export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
  /** True if `maxBytes` was reached. */
  cut: boolean;
}

/** Git, bound to one repository. */
export type Git = (args: string[], options?: Partial<GitOptions>) => Promise<GitResult>;

/** For paths that pass from git back to git, since not every name is UTF-8. */
export const AS_BYTES = { encoding: "latin1" } as const;

/** A whole object id, of SHA-1 or of SHA-256. */
export const FULL_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

const TIMED_OUT = "it did not end within";
const GRACE_MS = 1000;

const CONFIG = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.fsync=objects,reference",
  "core.quotePath=false",
  "color.ui=false",
  "gc.auto=0",
  "maintenance.auto=false",
];
/** Git looks for these two files in the user's home even when it reads none of their settings. */
const ISOLATED_CONFIG = ["core.excludesFile=/dev/null", "core.attributesFile=/dev/null"];

const ENV = { LC_ALL: "C", GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", GIT_OPTIONAL_LOCKS: "0" };
const ISOLATED_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
  GIT_ATTR_NOSYSTEM: "1",
};

const PORTABLE = /^GIT_(SSH|SSL_|PROXY_|HTTP_|CONFIG_(?!PARAMETERS)|EXEC_PATH|ALLOW_PROTOCOL|AUTHOR_(NAME|EMAIL))/;

/** True for git's variables, but for those that mean the same in any repository: who the user is, how to connect. */
export function redirectsGit(name: string): boolean {
  return name.startsWith("GIT_") && !PORTABLE.test(name);
}

export function git(args: string[], options: GitOptions): Promise<GitResult> {
  const { cwd, asUser, holder, encoding = "utf8", maxBytes = Number.POSITIVE_INFINITY } = options;
  const config = [...CONFIG, ...(asUser ? [] : ISOLATED_CONFIG), ...(options.config ?? [])];
  const child = spawn("git", ["-C", cwd, ...config.flatMap((setting) => ["-c", setting]), ...args], {
    detached: true, // out of reach of the terminal's Ctrl-C, and with no terminal to prompt on
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !redirectsGit(name))),
      ...ENV,
      ...(asUser ? {} : ISOLATED_ENV),
      ...(holder === undefined ? {} : newMark(holder)),
      ...options.env,
    },
  });
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = "";
    let timedOut = false;
    const signalAll = (signal: NodeJS.Signals): void => {
      if (child.pid) sendSignal(-child.pid, signal);
    };
    const giveUp = (): void => {
      timedOut = true;
      signalAll("SIGTERM"); // git then removes its lock files
      timer = setTimeout(() => signalAll("SIGKILL"), GRACE_MS).unref();
    };
    let timer = options.timeoutMs === undefined ? undefined : setTimeout(giveUp, options.timeoutMs).unref();
    child.on("error", (error: NodeJS.ErrnoException) => reject(startFailure(error)));
    child.stdin.on("error", () => {}); // a closed pipe shows as git's exit
    if (options.input) child.stdin.end(options.input, encoding);
    else child.stdin.destroy();
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-4000);
    });
    child.stdout.on("data", (chunk: Buffer) => {
      if (options.onOutput) return options.onOutput(chunk);
      if (size <= maxBytes) chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) child.kill();
    });
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      const cut = size > maxBytes;
      if (timedOut) {
        reject(gitFailure(args, cwd, `${TIMED_OUT} ${duration(options.timeoutMs ?? 0)}`));
      } else if (cut || code === 0 || (code !== null && options.allow?.includes(code))) {
        const stdout = Buffer.concat(chunks, Math.min(size, maxBytes)).toString(encoding);
        resolve({ code: code ?? 0, stdout, stderr: stderr.trim(), cut });
      } else {
        reject(gitFailure(args, cwd, stderr.trim() || `it ended with ${signal ?? `exit code ${code}`}`));
      }
    });
  });
}

export function gitFailure(args: string[], cwd: string, words: string): Failure {
  return new Failure("GIT_FAILED", `git ${args[0]} failed in ${cwd}: ${words}`);
}

export function hasTimedOut(error: unknown): boolean {
  return hasCode(error, "GIT_FAILED") && error.message.includes(`: ${TIMED_OUT} `);
}

/** For `catch`: null for a failure with this code. Any other error is thrown again. */
export function nullOn(code: ErrorCode): (error: unknown) => null {
  return (error) => {
    if (hasCode(error, code)) return null;
    throw error;
  };
}

function startFailure(error: NodeJS.ErrnoException): Failure {
  return error.code === "ENOENT"
    ? new Failure("GIT_UNSUPPORTED", "git is not on PATH. Install git 2.38 or later.")
    : new Failure("GIT_FAILED", `Could not start git: ${error.message}`, { cause: error });
}

export function bindGit(bound: GitOptions): Git {
  return bindOptions((args, options) => git(args, { ...options, cwd: options?.cwd ?? bound.cwd }), bound);
}

/** The same git, with more options that every call gets. */
export function bindOptions(git: Git, bound: Partial<GitOptions>): Git {
  return (args, options) => git(args, { ...bound, ...options, env: { ...bound.env, ...options?.env } });
}

/** Settings as variables, since anyone on the machine can read a command line. `first` numbers those before them. */
export function configVariables(settings: Setting[], first: number = 0): Environment {
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return { ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + settings.length) };
}

/** The one value that a command printed. */
export function line({ stdout }: GitResult): string {
  return stdout.replace(/\n$/, "");
}

/** The values that a command printed under `-z`. */
export function fields({ stdout }: GitResult): string[] {
  return stdout.split("\0").slice(0, -1);
}

/** The same, two at a time. */
export function pairs(result: GitResult): [string, string][] {
  const all = fields(result);
  return all.flatMap((first, index): [string, string][] => (index % 2 ? [] : [[first, all[index + 1] ?? ""]]));
}

/** Values as input for a command that reads them under `-z`. */
export function terminated(values: string[]): string {
  return values.map((value) => `${value}\0`).join("");
}

/** A rule that ignores exactly this path. */
export function ignoreRule(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}
