// Gitea, and Forgejo, which has the same API.

import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { Failure, messageOf } from "../../core/errors.ts";
import type { Access, Account, Issue, IssueEvent, Job, JobFailure, Remark } from "../../core/items/tracker.ts";
import { type Forge, type ForgeAddress, forgeFailure, nullOnStatus, REQUEST_MS } from "./forge.ts";
import {
  account,
  type Client,
  comment,
  commentFields,
  endOfLog,
  headName,
  isSameHead,
  jobSteps,
  parse,
  pull,
  type Query,
  remarkOf,
  sharedCalls,
  statusesOf,
  text,
  time,
  withCurrentName,
} from "./shared-api.ts";

/** A server may give fewer. */
const PAGE = { limit: 50 };
const PAUSES_SECONDS = [1, 4, 9];
const EVENTS: Record<string, IssueEvent["kind"]> = { label: "labelled", change_title: "renamed", reopen: "reopened" };

const event = z.object({
  id: z.number(),
  type: z.string(),
  body: text,
  user: account,
  label: z.object({ name: z.string() }).nullish(),
  created_at: time,
});
const review = z.object({
  id: z.number(),
  user: account,
  body: text,
  state: z.string(),
  dismissed: z.boolean(),
  comments_count: z.number(),
  submitted_at: time,
});
const lineComment = commentFields.extend({
  path: z.string(),
  position: z.number(),
  original_position: z.number(),
  diff_hunk: text,
  resolver: z.unknown().optional(),
});
const team = z.object({
  id: z.number(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});
const runs = z.object({ workflow_runs: z.array(z.object({ id: z.number() })).nullish() });
const jobs = z.object({ jobs: z.array(z.object({ id: z.number(), html_url: z.string(), steps: jobSteps })).nullish() });
const edits = z.object({ results: z.array(z.object({ name: z.string() })).nullable() });

const IMPORTED: Account = { login: "an imported account", isBot: true };

const grantsWrite = (mode: string | undefined): boolean => ["write", "admin", "owner"].includes(mode ?? "");

export function openGitea(address: ForgeAddress): Forge {
  const { repository, apiUrl, signal, maintainers = [] } = address;
  const repo = `/repos/${repository}`;
  const client = clientFor(address);
  const site = `${apiUrl.replace(/\/api\/v1$/, "")}/${repository}`;
  /** The pages of the site take no token, so only a public repository's can be read. Null for any other. */
  const readPage = async (path: string): Promise<string | null> => {
    const limit = AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MS)]);
    const response = await fetch(`${site}${path}`, { redirect: "manual", signal: limit }).catch(() => null);
    return response?.ok ? response.text().catch(() => null) : null;
  };
  const reviewsOf = (number: number): Promise<z.infer<typeof review>[]> =>
    parse(z.array(review), client.list(`${repo}/pulls/${number}/reviews`));

  const me = async (): Promise<string> => (await parse(account, client.get("/user"))).login;
  const shared = sharedCalls(client, repo);

  let madeAt: number | undefined;
  /** What was imported from another forge is older than the repository, and is shown as by whoever imported it. */
  async function withTrueAuthors<T extends { author: Account; createdAt: number }>(all: T[]): Promise<T[]> {
    madeAt ??= (await parse(z.object({ created_at: time }), client.get(repo))).created_at;
    const since = madeAt;
    return all.map((one) => (one.createdAt < since ? { ...one, author: IMPORTED } : one));
  }

  /** Only an admin may ask for another's rights. Anyone may list the assignees: all who write, and members of teams that read. */
  async function mayWriteAsAssignee(login: string): Promise<Access> {
    const assignees = await parse(z.array(account), client.get(`${repo}/assignees`));
    if (!assignees.some((one) => one.login === login)) return false;
    const teams = (await parse(z.array(team), client.get(`${repo}/teams`)).catch(nullOnStatus(405))) ?? [];
    const writing = teams.filter((one) => grantsWrite(one.permission) || grantsWrite(one.units_map?.["repo.code"]));
    if (writing.length === teams.length) return true;
    if (maintainers.some((one) => one.toLowerCase() === login.toLowerCase())) return true;
    const [organisation, name] = [repository.split("/")[0], encodeURIComponent(login)];
    const unavailable = nullOnStatus(403, 404);
    const isThere = async (path: string): Promise<boolean> => (await client.get(path).catch(unavailable)) !== null;
    // A team's members are told only to its members.
    for (const { id } of writing) if (await isThere(`/teams/${id}/members/${name}`)) return true;
    const rights = client.get(`/users/${name}/orgs/${organisation}/permissions`);
    if ((await parse(z.object({ is_owner: z.boolean() }), rights).catch(unavailable))?.is_owner) return true;
    // An assignee who is in no team is a collaborator who writes. Only a member is told of every other.
    const members = `/orgs/${organisation}/members`;
    if (!(await isThere(`${members}/${encodeURIComponent(await me())}`))) return null;
    return (await client.get(`${members}/${name}`).catch(nullOnStatus(404))) === null ? true : null;
  }

  /** A job's status links to its page, as in `…/actions/runs/7/jobs/0`. Only an owner may list the runs of a commit. */
  async function failureOf(commit: string, { name, summary, url }: Job): Promise<JobFailure> {
    const [page] = /\/actions\/runs\/\d+\/jobs\/\d+$/.exec(url ?? "") ?? [];
    if (!page) return { name, summary, steps: [], log: null };
    const unavailable = nullOnStatus(403, 404);
    const listed = await parse(runs, client.get(`${repo}/actions/runs`, { head_sha: commit, ...PAGE })).catch(
      unavailable,
    );
    for (const { id } of listed?.workflow_runs ?? []) {
      const all = await parse(jobs, client.get(`${repo}/actions/runs/${id}/jobs`, PAGE)).catch(unavailable);
      const job = all?.jobs?.find(({ html_url }) => html_url.endsWith(page));
      const log = job && (await client.get(`${repo}/actions/jobs/${job.id}/logs`).catch(unavailable));
      if (job && typeof log === "string") return { name, summary, steps: job.steps, log: endOfLog(log) };
    }
    const log = await readPage(`${page}/logs`);
    return { name, summary, steps: [], log: log && endOfLog(log) };
  }

  return {
    ...shared,
    labelledIssues: async (label) => withTrueAuthors(await shared.labelledIssues(label)),
    async issue(number): Promise<Issue> {
      const issue = await shared.issue(number);
      return (await withTrueAuthors([issue]))[0] ?? issue;
    },
    failureOf,
    me,
    async mayWrite(login): Promise<Access> {
      const asked = client.get(`${repo}/collaborators/${encodeURIComponent(login)}/permission`);
      const answer = await parse(z.object({ permission: z.string() }), asked).catch(nullOnStatus(403, 404));
      return answer ? grantsWrite(answer.permission) : mayWriteAsAssignee(login);
    },
    // Asked for no page, it gives the whole timeline. Its pages leave out what the token may not see, and so can be empty.
    async events(issue): Promise<IssueEvent[]> {
      const all = await parse(z.array(event).nullable(), client.get(`${repo}/issues/${issue}/timeline`));
      return (all ?? []).flatMap(({ id, type, body, user: actor, label, created_at: at }) => {
        const kind = EVENTS[type];
        const isRemoval = type === "label" && body !== "1";
        return kind && !isRemoval ? { id: String(id), kind, label: label?.name ?? null, actor, at } : [];
      });
    },
    // The API does not tell of edits. The menu of them on the issue's page does.
    async editedAt({ number }): Promise<number | null | "unknown"> {
      const page = await readPage(`/issues/${number}/content-history/list?comment_id=0`);
      const menu = await parse(edits, Promise.resolve(page ?? "").then(JSON.parse)).catch(() => null);
      const times = (menu?.results ?? []).map(({ name }) =>
        Date.parse([...name.matchAll(/ datetime="([^"]+)"/g)].at(-1)?.[1] ?? ""),
      );
      if (!menu || times.some(Number.isNaN)) return "unknown";
      return times.length > 0 ? Math.max(...times) : null;
    },
    // This route has no pages.
    comments: async (number) =>
      withTrueAuthors(await parse(z.array(comment), client.get(`${repo}/issues/${number}/comments`))),
    async reviews(number): Promise<Remark[]> {
      const remarks: Remark[] = [];
      for (const { state, dismissed, comments_count, submitted_at: at, ...given } of await reviewsOf(number)) {
        if (state === "PENDING" || state === "REQUEST_REVIEW") continue;
        const own = remarkOf({ ...given, created_at: at, updated_at: at });
        remarks.push({ ...own, kind: "review", asksNothing: dismissed || state === "APPROVED" });
        const path = `${repo}/pulls/${number}/reviews/${given.id}/comments`;
        for (const one of comments_count > 0 ? await parse(z.array(lineComment), client.get(path)) : []) {
          // The comments on one line are its thread.
          const id = `${encodeURIComponent(one.path)}:${one.position || -one.original_position}`;
          const place = { path: one.path, line: one.position || one.original_position, isOld: !one.position };
          const thread = { id, ...place, hunk: one.diff_hunk };
          const alone = comments_count === 1 && given.body === "" && { onlyPartOf: given.id };
          remarks.push({
            ...remarkOf(one),
            kind: "line",
            thread,
            ...alone,
            asksNothing: dismissed || Boolean(one.resolver),
          });
        }
      }
      return remarks;
    },
    async reply(number, { path, line, isOld }, body): Promise<void> {
      const own = await me();
      // A reply is a review, and Gitea would send the account's unfinished one along with it.
      if ((await reviewsOf(number)).some(({ state, user }) => state === "PENDING" && user.login === own)) {
        throw new Failure("FORGE_FAILED", `A reply waits until ${own} has submitted their own review of #${number}.`);
      }
      const comments = [{ path, body, [isOld ? "old_position" : "new_position"]: line }];
      await client.send("POST", `${repo}/pulls/${number}/reviews`, { event: "COMMENT", comments });
    },
    async remove(number, { kind, id, onlyPartOf }): Promise<void> {
      if (kind === "comment") await client.send("DELETE", `${repo}/issues/comments/${id}`);
      else if (onlyPartOf) await client.send("DELETE", `${repo}/pulls/${number}/reviews/${onlyPartOf}`);
    },
    async pullsFrom(given): Promise<z.infer<typeof pull>[]> {
      const head = await withCurrentName(client, given);
      const shape = z.array(pull);
      const open = await parse(shape, client.list(`${repo}/pulls`, { state: "open", sort: "oldest" }));
      const closed = await parse(
        shape,
        client.get(`${repo}/pulls`, { state: "closed", sort: "recentupdate", ...PAGE }),
      );
      return [...open, ...closed].filter((one) => isSameHead(one.head, head));
    },
    openPull: (head, base, title, body) =>
      parse(pull, client.send("POST", `${repo}/pulls`, { head: headName(repository, head), base, title, body })),
    async jobs(commit): Promise<Job[]> {
      const all = await statusesOf(client, `${repo}/commits/${commit}/status`, PAGE);
      // Actions reports a job that was cancelled as one that failed.
      return all.map((job) => (job.summary === "Has been cancelled" ? { ...job, state: "pending" } : job));
    },
  };
}

function clientFor({ apiUrl, token, signal }: ForgeAddress): Client {
  async function request(
    method: string,
    path: string,
    query: Query,
    body?: object,
  ): Promise<{ data: unknown; total: number }> {
    const search = new URLSearchParams(
      Object.entries(query).map(([name, value]): [string, string] => [name, String(value)]),
    );
    for (let tries = 0; ; tries++) {
      let [status, said, asked]: [number | null, string, number] = [null, "", 0];
      try {
        const response = await fetch(`${apiUrl}${path}${search.size > 0 ? `?${search}` : ""}`, {
          method,
          headers: { authorization: `token ${token}`, "content-type": "application/json" },
          body: body && JSON.stringify(body),
          // After a redirect, a write would go on as a read and seem to have been made.
          redirect: method === "GET" ? "follow" : "manual",
          signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MS)]),
        });
        const words = await response.text();
        const data: unknown =
          words && response.headers.get("content-type")?.includes("json") ? JSON.parse(words) : words;
        if (response.ok)
          return { data, total: Number(response.headers.get("x-total-count") ?? Number.POSITIVE_INFINITY) };
        said = z.object({ message: z.string() }).safeParse(data).data?.message || response.statusText;
        [status, asked] = [response.status, Number(response.headers.get("retry-after"))];
      } catch (error) {
        signal.throwIfAborted();
        said = messageOf((error as Error).cause ?? error);
      }
      // After a 502 a write may have been made all the same. Only a proxy in front of Gitea sets a rate limit.
      const mayRepeat = status === 429 || (method === "GET" && (status === null || status >= 500));
      const pause = PAUSES_SECONDS[tries];
      if (!mayRepeat || pause === undefined) throw forgeFailure(`${method} ${apiUrl}${path}`, status, said);
      await sleep((asked || pause) * 1000, undefined, { signal });
    }
  }
  return {
    get: async (path, query = {}) => (await request("GET", path, query)).data,
    send: async (method, path, body) => (await request(method, path, {}, body)).data,
    async list(path, query): Promise<unknown[]> {
      const all: unknown[] = [];
      for (let page = 1; ; page++) {
        const { data, total } = await request("GET", path, { ...query, ...PAGE, page });
        const some = await parse(z.array(z.unknown()), Promise.resolve(data));
        all.push(...some);
        if (some.length === 0 || all.length >= total) return all;
      }
    },
  };
}
