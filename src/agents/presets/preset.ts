// What a preset says about one vendor's agent. Everything that differs by vendor is a field here.

import type { Environment } from "../../system/processes.ts";

export interface Program {
  command: string;
  args: string[];
}

/** The error with which an agent answered a request. */
export interface AgentError {
  code: number;
  data?: unknown;
}

export interface AdapterPackage {
  name: string;
  /** Exact: on an older Node, npm would pick an older version without a word. */
  version: string;
  /** How to start it from the `node_modules` folder that it was installed in, with no install script run. */
  locate(modules: string): Program;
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
  tokens: "turn" | "last_request";
  /** The command that signs the user in. */
  login: string;
  /** What this error means, where the vendor has a signal of its own for it. */
  meaningOf?(error: AgentError): "limited" | "signed_out" | null;
  /** Whether this session update says that the turn failed, whatever its stop reason will be. */
  signalsFailure?(update: unknown): boolean;
  /** New output of a tool, where this session update carries it outside the protocol's own fields. */
  toolOutput?(update: unknown): string | null;
}
