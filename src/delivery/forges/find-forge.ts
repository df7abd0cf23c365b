// Finds the forge that a git remote leads to, and the user's token for it. The token is only ever held in memory.

import type { Context } from "../../app/process/context.ts";
import type { ForgeConfig } from "../../config/forges.ts";
import { loadHomeConfig } from "../../config/load.ts";
import { Failure } from "../../core/errors.ts";
import { line } from "../../git/git.ts";
import { withoutSecrets } from "../../git/origin-url.ts";
import { userGit } from "../../git/repository/read.ts";
import { runProgram } from "../../system/run-program.ts";
import { withhold } from "../../system/secrets/detect.ts";
import type { Forge, ForgeAddress } from "./forge.ts";

export interface RemoteAddress {
  /** With its port, if the address has one. */
  host: string;
  /** As "owner/name". */
  repository: string;
  scheme: "https" | "http" | "git" | "ssh";
}

/** A repository on a forge that the user has a token for. */
export interface FoundForge extends Pick<ForgeAddress, "apiUrl" | "repository" | "token" | "maintainers"> {
  kind: ForgeConfig["kind"];
  /** The git remote that leads to it. */
  remote: string;
  host: string;
  pollMs: number;
}

const GITHUB = "github.com";
const POLL_SECONDS = { github: 30, gitea: 10 };
const ASK_SECONDS = 20;
const ENTERPRISE_TOKENS = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

/** Null for a path. */
export function parseRemote(url: string): RemoteAddress | null {
  const [, written = "", host, path = ""] =
    /^(https?|ssh|git\+ssh|git):\/\/(?:[^/]*@)?([^/]+)\/(.*)$/i.exec(url) ??
    /^()(?:[^/@]+@)?([^/:]+):(?!\/\/)(.*)$/.exec(url) ??
    [];
  const [, repository] = /(?:^|\/)([\w.-]+\/[\w.-]+?)(?:\.git)?\/*$/.exec(path) ?? [];
  const scheme = (["https", "http", "git"] as const).find((one) => one === written.toLowerCase()) ?? "ssh";
  return host && repository ? { host: host.toLowerCase(), repository, scheme } : null;
}

/** As the remote is written, and then as `insteadOf` makes it. */
export async function addressesOf(
  root: string,
  remote: string,
  use: "fetch" | "push" = "fetch",
): Promise<RemoteAddress[]> {
  const git = userGit(root);
  const asked = [
    ...(use === "push" ? [["config", `remote.${remote}.pushurl`]] : []),
    ["config", `remote.${remote}.url`],
    ["remote", "get-url", ...(use === "push" ? ["--push"] : []), "--", remote],
  ];
  const urls = await Promise.all(asked.map((args) => git(args, { allow: [1, 2, 128] })));
  return urls.flatMap((url) => parseRemote(line(url)) ?? []);
}

/** Throws NO_FORGE. Nothing is sent to any host. */
export async function findForge(context: Context, root: string, remote: string): Promise<FoundForge> {
  const { forges = {} } = loadHomeConfig(context.home);
  const entries = new Map(Object.entries(forges).map(([host, entry]) => [host.toLowerCase(), entry]));
  const addresses = await addressesOf(root, remote);
  for (const address of addresses) {
    for await (const host of namesOf(address, context)) {
      const entry = entries.get(host);
      const kind = entry?.kind ?? "github";
      const { apiUrl = defaultApiUrl(kind, host, address), pollSeconds = POLL_SECONDS[kind] } = entry ?? {};
      const token = await tokenFor(context, host, entry);
      if (!token) continue;
      withhold({ token }, "token");
      const where = { remote, host, repository: address.repository, apiUrl: apiUrl.replace(/\/+$/, "") };
      return { kind, ...where, token, maintainers: entry?.maintainers, pollMs: pollSeconds * 1000 };
    }
  }
  const url = withoutSecrets(line(await userGit(root)(["config", `remote.${remote}.url`], { allow: [1] })));
  const fix = addresses[0]
    ? `Add "${addresses[0].host}" to "forges" in config.json or, for GitHub Enterprise, run \`gh auth login\`.`
    : "It must be an address on GitHub, Gitea or Forgejo.";
  throw new Failure(
    "NO_FORGE",
    `The remote ${remote} (${url || "not set"}) leads to no forge that steadyhand knows. ${fix}`,
  );
}

/** A host may be an alias in the user's SSH settings, and SSH has a port of its own. */
async function* namesOf({ host, scheme }: RemoteAddress, { env }: Context): AsyncGenerator<string> {
  const known = (name: string): string => name.replace(/^(ssh|www)\.github\.com(:\d+)?$/, GITHUB);
  yield known(host);
  if (scheme !== "ssh") return;
  const bare = host.replace(/:\d+$/, "");
  if (bare !== host) yield known(bare);
  const { stdout } = await runProgram("ssh", ["-G", "--", bare], env, ASK_SECONDS);
  const [, real = bare] = /^hostname (\S+)$/m.exec(stdout) ?? [];
  if (real !== bare) yield known(real);
}

function defaultApiUrl(kind: ForgeConfig["kind"], host: string, { scheme }: RemoteAddress): string {
  if (kind === "gitea") return `${scheme === "http" ? "http" : "https"}://${host}/api/v1`;
  return isGitHubsCloud(host) ? `https://api.${host}` : `https://${host}/api/v3`;
}

function isGitHubsCloud(host: string): boolean {
  return host === GITHUB || host.endsWith(".ghe.com");
}

/** Null for a host that neither the config nor `gh` knows. Throws NO_FORGE for a known one that has no token. */
async function tokenFor({ env }: Context, host: string, entry: ForgeConfig | undefined): Promise<string | null> {
  const isNamed = entry !== undefined || host === GITHUB || host === env.GH_HOST;
  const usesGh = entry?.kind !== "gitea" && !entry?.tokenEnv;
  const ofGh = isGitHubsCloud(host) ? ["GH_TOKEN", "GITHUB_TOKEN"] : ENTERPRISE_TOKENS;
  const names = usesGh ? ofGh : [entry?.tokenEnv ?? "GITEA_TOKEN"];
  const given = names.map((name) => env[name]?.trim()).find(Boolean);
  if (isNamed && given) return given;
  // `gh` would give these variables' token for any host at all.
  const withoutTokens = Object.fromEntries(Object.entries(env).filter(([name]) => !ofGh.includes(name)));
  const asked = usesGh
    ? await runProgram("gh", ["auth", "token", "--hostname", host], withoutTokens, ASK_SECONDS)
    : null;
  if (asked?.code === 0 && /^\w+$/.test(asked.stdout.trim())) return asked.stdout.trim();
  if (!isNamed) return null;
  const fix = `Set ${names[0]}${usesGh ? ", or run `gh auth login`" : ""}.`;
  throw new Failure("NO_FORGE", `There is no token for ${host}. ${fix}`);
}

export async function openForge(found: FoundForge, use: Pick<ForgeAddress, "signal" | "progress">): Promise<Forge> {
  const address = { ...found, ...use };
  return found.kind === "github"
    ? (await import("./github.ts")).openGitHub(address)
    : (await import("./gitea.ts")).openGitea(address);
}
