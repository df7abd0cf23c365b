// The part of GitHub's REST API that Gitea has too, with the same routes and shapes.

import * as z from "zod";
import { Failure } from "../../core/errors.ts";
import { type Account, hasLabel, type Issue, type Job, type Pull, type Remark } from "../../core/items/tracker.ts";
import type { Forge, Head } from "./forge.ts";

export type Query = Record<string, string | number>;

/** Each forge's own way to send a request. A path is from the API's root. Only reads are ever sent twice. */
export interface Client {
  get(path: string, query?: Query): Promise<unknown>;
  /** Every page. */
  list(path: string, query?: Query): Promise<unknown[]>;
  send(method: "POST" | "PATCH" | "DELETE", path: string, body?: object): Promise<unknown>;
}

export async function parse<T>(shape: z.ZodType<T>, answer: Promise<unknown>): Promise<T> {
  const parsed = shape.safeParse(await answer);
  if (parsed.success) return parsed.data;
  const [{ path = [], message = "" } = {}] = parsed.error.issues;
  const fix = 'See that "kind" and "apiUrl" in config.json are right.';
  throw new Failure(
    "FORGE_FAILED",
    `The forge's answer is not as its API says (${path.join(".")}: ${message}). ${fix}`,
  );
}

export const time = z.string().transform(Date.parse).pipe(z.number());
export const text = z
  .string()
  .nullish()
  .transform((given) => given?.replace(/\r\n?/g, "\n") ?? "");

/** Gitea marks no account as a bot's but its own, which have ids below 1. So the name counts too. */
export const account = z
  .object({ login: z.string(), id: z.number().optional(), type: z.string().optional() })
  .nullish()
  .transform((user): Account => {
    if (!user) return { login: "a deleted account", isBot: true };
    const { login, id = 1, type } = user;
    return { login, isBot: type === "Bot" || id < 1 || /(^|[-_.])bot$|\[bot\]$/i.test(login) };
  });

const issue = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    body: text,
    user: account,
    labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).nullish(),
    state: z.string(),
    pull_request: z.unknown().optional(),
    created_at: time,
    updated_at: time,
  })
  .transform(
    ({ number, title, body, ...given }): Issue => ({
      number,
      url: given.html_url,
      title,
      body,
      author: given.user,
      labels: given.labels ?? [],
      isOpen: given.state === "open",
      isPull: Boolean(given.pull_request),
      createdAt: given.created_at,
      updatedAt: given.updated_at,
    }),
  );

export const commentFields = z.object({
  id: z.number(),
  user: account,
  body: text,
  created_at: time,
  updated_at: time,
});

export function remarkOf({ id, user, body, created_at, updated_at }: z.infer<typeof commentFields>): Remark {
  const times = { createdAt: created_at, updatedAt: updated_at };
  return { kind: "comment", id, author: user, body, asksNothing: false, thread: null, ...times };
}

export const comment = commentFields.transform(remarkOf);

export const pull = z
  .object({
    number: z.number(),
    html_url: z.string(),
    state: z.string(),
    merged_at: z.string().nullish(),
    mergeable_state: z.string().optional(),
    body: text,
    base: z.object({ ref: z.string() }),
    head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() }),
  })
  .transform(({ number, body, base, head, ...given }): Pull & { head: Head } => ({
    number,
    url: given.html_url,
    state: given.state === "open" ? "open" : given.merged_at ? "merged" : "closed",
    body,
    base: base.ref,
    head: { repository: head.repo?.full_name ?? "", branch: head.ref },
    headCommit: head.sha,
    conflicts: given.mergeable_state === "dirty",
  }));

export function isSameHead(one: Head, other: Head): boolean {
  return one.branch === other.branch && one.repository.toLowerCase() === other.repository.toLowerCase();
}

/** A remote goes on working after its repository is renamed, but pull requests have the new name. */
export async function withCurrentName(client: Client, { repository, branch }: Head): Promise<Head> {
  const { full_name } = await parse(z.object({ full_name: z.string() }), client.get(`/repos/${repository}`));
  return { repository: full_name, branch };
}

/** "branch" or, for a fork, "owner:branch". */
export function headName(repository: string, head: Head): string {
  return isSameHead(head, { ...head, repository }) ? head.branch : `${head.repository.split("/")[0]}:${head.branch}`;
}

/** For GitHub, where a fork that has the same owner as its parent is known only by its whole name. */
export function pullFields(repository: string, head: Head, base: string, title: string, body: string): object {
  const name = headName(repository, head);
  const isSibling = name.toLowerCase().startsWith(`${repository.split("/")[0]}:`.toLowerCase());
  return { head: name, ...(isSibling && { head_repo: head.repository }), base, title, body };
}

/** GitHub calls it the `state`, and Gitea the `status`. */
const status = z
  .object({
    context: z.string(),
    state: z.string().optional(),
    status: z.string().optional(),
    description: text,
    target_url: text,
  })
  .transform(({ context, description, target_url, ...given }): Job => {
    const said = given.state ?? given.status ?? "pending";
    const state = said === "pending" ? "pending" : said === "failure" || said === "error" ? "red" : "green";
    return { name: context, state, url: target_url || null, summary: description };
  });

const combinedStatus = z.object({ statuses: z.array(status).nullish() });

/** The list is inside an object, so it is paged here. `size` is the query that sets the length of a page. */
export async function statusesOf(client: Client, path: string, size: Query): Promise<Job[]> {
  const jobs = new Map<string, Job>();
  for (let page = 1; ; page++) {
    const { statuses } = await parse(combinedStatus, client.get(path, { ...size, page }));
    const before = jobs.size;
    for (const job of statuses ?? []) jobs.set(job.name, job);
    const isShort = (statuses?.length ?? 0) < Number(size.per_page ?? 0);
    if (jobs.size === before || isShort) return [...jobs.values()];
  }
}

export const jobSteps = z
  .array(z.object({ name: z.string(), conclusion: z.string().nullish() }))
  .nullish()
  .transform((steps) => (steps ?? []).flatMap(({ name, conclusion }) => (conclusion === "failure" ? name : [])));

/** A runner cleans up after a job, so the log is cut after its last error. Each line starts with a time, which is dropped. */
export function endOfLog(log: string): string {
  const lines = log.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, "").split(/\r?\n/);
  const lastError = lines.findLastIndex((line) => /^(##\[error\]|::error)/.test(line));
  return lines
    .slice(0, lastError < 0 ? undefined : lastError + 1)
    .slice(-200)
    .join("\n");
}

type Shared =
  | "defaultBranch"
  | "labelledIssues"
  | "changedSince"
  | "issue"
  | "comment"
  | "editComment"
  | "pull"
  | "editPull"
  | "setStatus";

export function sharedCalls(client: Client, repo: string): Pick<Forge, Shared> {
  const issues = (query: Query): Promise<Issue[]> => parse(z.array(issue), client.list(`${repo}/issues`, query));
  return {
    defaultBranch: async () => (await parse(z.object({ default_branch: z.string() }), client.get(repo))).default_branch,
    // A comma would part two labels, and Gitea lists every issue for a label that it does not know.
    labelledIssues: async (label) =>
      (await issues({ state: "open", ...(!label.includes(",") && { labels: label }) }))
        .filter((one) => !one.isPull && hasLabel(one, label))
        .sort((a, b) => a.number - b.number),
    changedSince: (at) => issues({ state: "all", since: new Date(at).toISOString().replace(/\.\d+/, "") }),
    issue: (number) => parse(issue, client.get(`${repo}/issues/${number}`)),
    comment: (number, body) => parse(comment, client.send("POST", `${repo}/issues/${number}/comments`, { body })),
    editComment: (id, body) => parse(comment, client.send("PATCH", `${repo}/issues/comments/${id}`, { body })),
    pull: (number) => parse(pull, client.get(`${repo}/pulls/${number}`)),
    editPull: async (number, body) => void (await client.send("PATCH", `${repo}/pulls/${number}`, { body })),
    async setStatus(commit, { name, summary, url }): Promise<void> {
      const body = { state: "success", context: name, description: summary, target_url: url };
      await client.send("POST", `${repo}/statuses/${commit}`, body);
    },
  };
}
