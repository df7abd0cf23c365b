// What a preset says about one vendor's agent. Everything that differs by vendor is a field here.

import { join } from "node:path";
import type { UsageWindow } from "../../core/capacity/login.ts";
import type { Environment } from "../../system/processes.ts";

export interface Program {
  command: string;
  args: string[];
}

/** What an error says of the login or its provider. "error" is known to be none of the others, so no wait mends it. */
export type ErrorMeaning = "limited" | "signed_out" | "overloaded" | "maybe_overloaded" | "error";

export function meaningOfHttpStatus(status: number): ErrorMeaning | null {
  if (status === 401) return "signed_out";
  if (status === 402 || status === 429) return "limited";
  return status === 408 || (status >= 500 && status < 600) ? "overloaded" : null;
}

/** A JSON-RPC conversation with a program. A request that it refuses gives undefined. */
export interface Rpc {
  request(method: string, params?: object): Promise<unknown>;
  notify(method: string): void;
  /** The parameters of the program's next notification with that method. */
  nextNotification(method: string): Promise<unknown>;
}

/** Requests are being refused. */
export interface Refusal {
  until: number | null;
  window: string | null;
  /** They are served all the same, as overage that the user pays for. */
  overage?: true;
}

/** A server of the program's own, which knows more of a session's provider than ACP tells. Neither call may reject. */
export interface StatusServer {
  /** What the program is started with, so that the server can be reached. */
  args: string[];
  env: Environment;
  /** When the session will next try its provider, if it was refused and is waiting. */
  nextTry(session: string, cwd: string): Promise<{ at: number; message: string } | null>;
  /** What the provider's answer meant that failed the session's last turn. */
  meaningOfFailure(session: string, cwd: string): Promise<ErrorMeaning | null>;
}

/** What an agent's latest requests used. It may say the same twice. */
export interface Spending {
  tokens: number;
  /** US dollars: the session's running total, and about how much of it is for these tokens. */
  cost?: { total: number; own: number };
}

/** What an agent said of its login's usage, or of its own. */
export type UsageReport = { windows: UsageWindow[]; refused: Refusal | null } | Spending;

/** What tells one of a vendor's logins from another. The files are never opened. */
export interface LoginFacts {
  /** The command that signs the user in. */
  command: string;
  /** The variable that moves the login's folder, and where below HOME that is otherwise. */
  folder: { variable: string; below: string };
  /** The file in that folder which signing in writes. */
  file: string;
  /** Variables that hold a key, or choose a provider. */
  variables: string[];
}

/** What an agent keeps among the user's files, as full paths. */
export interface AgentFiles {
  /** Folders that it must write when it is confined: for its login, and to resume a session. */
  state: string[];
  /** Its settings files, which stay read-only. They may say that it signs in with a cloud's credentials. */
  settings: string[];
  /** What else stays read-only in those folders, such as instructions and skills. */
  readOnly: string[];
  /** Read-only folders to which it adds files of its own as it starts. Those are kept from the user. */
  addsTo?: string[];
}

export function inFolder(folder: string, ...names: string[]): string[] {
  return names.map((name) => join(folder, name));
}

export interface AdapterPackage {
  name: string;
  /** Exact: on an older Node, npm would pick an older version without a word. */
  version: string;
  /** How to start it from the `node_modules` folder that it was installed in, with no install script run. */
  locate(modules: string): Program;
}

/** A package whose program is one `script`, which our own Node runs. */
export function nodePackage(name: string, version: string, script: string): AdapterPackage {
  return { name, version, locate: (modules) => ({ command: process.execPath, args: [join(modules, name, script)] }) };
}

export interface Preset {
  name: string;
  /** The ACP program's name on PATH. */
  program: string;
  args: string[];
  /** The vendor's own CLI. A user who has it probably has a login. */
  harness: string;
  /** Null if steadyhand cannot install it. */
  package: AdapterPackage | null;
  env: Environment;
  /** Modes in which it works unattended, installs packages and binds ports, best first. */
  modes: string[];
  /** What becomes of a system prompt that the program says it accepts. */
  systemPrompt: "kept" | "lost_on_reload" | "ignored";
  /** What the token count in its answer to a prompt covers. */
  tokens: "turn" | "last_request" | "session";
  reportsCost: boolean;
  login: LoginFacts;
  /** `folder` is that of its login, and `cwd` its checkout. */
  files(where: { folder: string; home: string; env: Environment; cwd: string }): AgentFiles;
  /** The user's own instructions and settings in a project: those that are never committed, and those that may be. */
  projectFiles: { local: string[]; shared: string[] };
  /** The variables with which it signs in by a key from `env`, if it finds no login. It may write into `folder`. */
  keyLogin?(env: Environment, program: Program, folder: string): Environment | null;
  /** What it prints as it starts to wait for a person to sign in. */
  asksToSignIn?: RegExp;
  /** It may look at its folder's repository as it loads, so it is not started in a checkout that is yet to be refilled. */
  needsFilledCheckout?: true;
  statusServer?(): Promise<StatusServer>;
  /** Arguments with which its program starts the gateway that the user's sessions share, unless that is running. */
  ensureGateway?: string[];
  /** Added to the `_meta` of a request that opens a session. */
  sessionMeta?: object;
  /** What this answer to a request means, where the vendor has a signal of its own for it. */
  meaningOf?(error: { code: number; message: string; data?: unknown }): ErrorMeaning | null;
  /** For an error that means "signed_out": what mends it, as a sentence without its full stop, if signing in does not. */
  fixFor?(error: { message: string; data?: unknown }, env: Environment): string | null;
  /** What this notification says of usage. */
  usageIn?(method: string, params: unknown): UsageReport | null;
  /** How to ask for usage without a turn: the program's arguments, and the JSON-RPC conversation to have with it. */
  usageQuery?: { args: string[]; ask(rpc: Rpc): Promise<UsageWindow[]> };
  /** How to ask why a session's last turn failed, where `signalsFailure` is all that ACP tells. Null if it is not known. */
  failureQuery?: {
    args: string[];
    ask(rpc: Rpc, turn: { session: string; retried: boolean }): Promise<ErrorMeaning | null>;
  };
  /** Whether this session update says that the turn failed, whatever its stop reason will be. */
  signalsFailure?(update: unknown): boolean;
  /** Whether this session update says that a request to the provider failed, and will be made again. */
  signalsRetry?(update: unknown): boolean;
  /** New output of a tool, where this session update carries it outside the protocol's own fields. */
  toolOutput?(update: unknown): string | null;
}
