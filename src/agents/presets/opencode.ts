// OpenCode, which speaks ACP itself.

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { amountAt, at, listAt, textAt } from "../json.ts";
import {
  type AgentFiles,
  inFolder,
  meaningOfHttpStatus,
  type Preset,
  type Program,
  type StatusServer,
} from "./preset.ts";

/** Without its install script the package's own `bin` is a stub. The binary is in a package for each platform. */
function locate(modules: string): Program {
  const binary = (variant: string): string =>
    join(modules, `opencode-${process.platform}-${process.arch}${variant}`, "bin/opencode");
  // A baseline build runs on any processor. The musl builds come last, since npm may install them beside glibc's.
  const variants = existsSync("/etc/alpine-release")
    ? ["-baseline-musl", "-musl"]
    : ["-baseline", "", "-baseline-musl", "-musl"];
  return { command: variants.map(binary).find(existsSync) ?? binary(""), args: [] };
}

const ANSWER_MS = 5000;

/** Over ACP it is silent while it waits out a limit, and gives one error for all else. Its own HTTP server says more. */
async function statusServer(): Promise<StatusServer> {
  const { default: getPort } = await import("get-port");
  const [host, user, password] = ["127.0.0.1", "steadyhand", randomUUID()];
  const port = await getPort({ host });
  const get = (path: string, query: Record<string, string>): Promise<unknown> =>
    fetch(`http://${host}:${port}/session/${path}?${new URLSearchParams(query)}`, {
      headers: { authorization: `Basic ${btoa(`${user}:${password}`)}` },
      signal: AbortSignal.timeout(ANSWER_MS),
    })
      .then((response) => response.json())
      .catch(() => null);
  return {
    args: ["--hostname", host, "--port", String(port)],
    env: { OPENCODE_SERVER_USERNAME: user, OPENCODE_SERVER_PASSWORD: password },
    async nextTry(session, directory): ReturnType<StatusServer["nextTry"]> {
      const status = at(await get("status", { directory }), session);
      const next = at(status, "type") === "retry" && amountAt(status, "next");
      return next ? { at: next, message: textAt(status, "message") ?? "" } : null;
    },
    async meaningOfFailure(session, directory): ReturnType<StatusServer["meaningOfFailure"]> {
      const messages = listAt(await get(`${encodeURIComponent(session)}/message`, { directory, limit: "1" }));
      const error = at(messages.at(-1), "info", "error", "data");
      const meaning = meaningOfHttpStatus(amountAt(error, "statusCode") ?? 0);
      return meaning ?? (at(error, "isRetryable") === true ? "overloaded" : null);
    },
  };
}

export const opencode: Preset = {
  name: "opencode",
  program: "opencode",
  args: ["acp"],
  harness: "opencode",
  package: { name: "opencode-ai", version: "1.19.5", locate },
  env: { OPENCODE_DISABLE_AUTOUPDATE: "1" },
  modes: ["build"],
  systemPrompt: "ignored",
  tokens: "last_request",
  reportsCost: true,
  login: {
    command: "opencode auth login",
    folder: { variable: "XDG_DATA_HOME", below: ".local/share" },
    file: "opencode/auth.json",
    variables: ["OPENCODE_CONFIG_CONTENT", "OPENCODE_CONFIG"],
  },
  files({ folder, home, env }): AgentFiles {
    const config = join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
    return {
      state: [join(folder, "opencode"), join(env.XDG_STATE_HOME || join(home, ".local/state"), "opencode")],
      settings: inFolder(config, "opencode.json", "opencode.jsonc"),
      readOnly: [],
      addsTo: [config], // it does not start until there is a .gitignore
    };
  },
  projectFiles: { local: [], shared: ["AGENTS.md", "opencode.json", "opencode.jsonc"] },
  statusServer,
  needsFilledCheckout: true,
};
