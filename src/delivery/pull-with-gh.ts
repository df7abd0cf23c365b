// Opens a pull request with the user's `gh`, for a forge that steadyhand cannot reach itself.

import { Failure } from "../core/errors.ts";
import { pullFields } from "./forges/shared-api.ts";
import type { runAsUser } from "./remote-git.ts";

export type Gh = (args: string[], input?: string) => ReturnType<typeof runAsUser>;

export interface GhRequest {
  /** As "owner/name", where the branch may be in a fork. */
  fork: string | null;
  branch: string;
  /** Null for the default branch. */
  base: string | null;
  title: string;
  body: string;
}

export interface Opened {
  /** "updated": one was open already, and has the commits now. */
  outcome: "opened" | "updated";
  url: string;
}

const ADDRESS = /https?:\/\/\S+/g;

/** Rejects with FORGE_FAILED. */
export async function openWithGh(gh: Gh, request: GhRequest): Promise<Opened> {
  const { fork, branch, base, title, body } = request;
  const places = ["--head", fork ? `${fork.split("/")[0]}:${branch}` : branch, ...(base ? ["--base", base] : [])];
  const created = await gh(["pr", "create", ...places, "--title", title, "--body-file", "-"], body);
  const exists = !created.ok && created.said.includes("already exists");
  const url = (created.ok ? created.stdout : exists ? created.said : "").match(ADDRESS)?.at(-1);
  if (url) return { outcome: exists ? "updated" : "opened", url };
  if (!fork) throw new Failure("FORGE_FAILED", created.said);
  return openFromOrganisation(gh, { ...request, fork }, created.said);
}

/** `gh pr create` takes no organisation's fork, and the REST API does. `refusal` is what the former said. */
async function openFromOrganisation(
  gh: Gh,
  { fork, branch, base, title, body }: GhRequest & { fork: string },
  refusal: string,
): Promise<Opened> {
  const ask = async (args: string[], input?: string): Promise<string> => {
    const { ok, stdout, said } = await gh(args, input);
    if (!ok) throw new Failure("FORGE_FAILED", [...new Set([refusal, said])].join("\n"));
    return stdout.trim();
  };
  const view = ["repo", "view", "--json", "url,defaultBranchRef", "--jq", ".url, .defaultBranchRef.name"];
  const [site = "", defaultBranch = ""] = (await ask(view)).split("\n");
  const [, host, repository] = /^https?:\/\/([^/]+)\/(.+)$/.exec(site) ?? [];
  if (!host || !repository) throw new Failure("FORGE_FAILED", refusal);
  const api = ["api", "--hostname", host, `repos/${repository}/pulls`];
  const head = `head=${fork.split("/")[0]}:${branch}`;
  const open = await ask([...api, "--method", "GET", "--raw-field", head, "--jq", ".[0].html_url // empty"]);
  if (open) return { outcome: "updated", url: open };
  const fields = pullFields(repository, { repository: fork, branch }, base ?? defaultBranch, title, body);
  const input = JSON.stringify({ ...fields, maintainer_can_modify: false });
  return { outcome: "opened", url: await ask([...api, "--input", "-", "--jq", ".html_url"], input) };
}
