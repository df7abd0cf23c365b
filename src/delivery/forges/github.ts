// GitHub and GitHub Enterprise, by their own rules on paging, conditional requests and rate limits.

import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import * as z from "zod";
import { messageOf } from "../../core/errors.ts";
import type { IssueEvent, Job, Remark } from "../../core/items/tracker.ts";
import { duration } from "../../core/words.ts";
import { type Forge, type ForgeAddress, forgeFailure, nullOnStatus, REQUEST_MS } from "./forge.ts";
import {
  account,
  type Client,
  comment,
  commentFields,
  endOfLog,
  isSameHead,
  jobSteps,
  parse,
  pull,
  pullFields,
  remarkOf,
  sharedCalls,
  statusesOf,
  text,
  time,
  withCurrentName,
} from "./shared-api.ts";

const PAGE = { per_page: 100 };
const TRIES_WHEN_LIMITED = 4;
const ANSWERS_KEPT = 2000;
const EVENTS: Record<string, IssueEvent["kind"]> = { labeled: "labelled", renamed: "renamed", reopened: "reopened" };
/** The REST API does not tell when an issue's text was edited. */
const LAST_EDIT = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } }
}`;

const event = z.object({
  id: z.number(),
  event: z.string(),
  actor: account,
  label: z.object({ name: z.string() }).nullish(),
  created_at: time,
});
const review = z.object({ id: z.number(), user: account, body: text, state: z.string(), submitted_at: time.nullish() });
const lineComment = commentFields.extend({
  pull_request_review_id: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  side: z.string().nullish(),
  diff_hunk: text,
});
const checkRun = z
  .object({
    id: z.number(),
    name: z.string(),
    conclusion: z.string().nullish(),
    html_url: z.string().nullish(),
    app: z.object({ slug: z.string().optional() }).nullish(),
    output: z.object({ title: text, summary: text, text }),
  })
  .transform(({ id, name, conclusion, html_url, app, output }): Job => {
    const isRed = ["failure", "timed_out"].includes(conclusion ?? "");
    const isGreen = ["success", "neutral", "skipped"].includes(conclusion ?? "");
    return {
      name,
      // One that was cancelled, or waits for a person, has told nothing of the commit yet.
      state: isRed ? "red" : isGreen ? "green" : "pending",
      url: html_url ?? null,
      summary: isRed ? [output.title, output.summary, output.text].filter(Boolean).join("\n") : "",
      // A job of GitHub Actions has its check run's id.
      ...(app?.slug === "github-actions" && { logId: id }),
    };
  });

export function openGitHub(address: ForgeAddress): Forge {
  const { repository } = address;
  const repo = `/repos/${repository}`;
  const client = clientFor(address);
  return {
    ...sharedCalls(client, repo),
    async me(): Promise<string | null> {
      return (await parse(account, client.get("/user")).catch(nullOnStatus(403)))?.login ?? null;
    },
    async mayWrite(login): Promise<boolean | null> {
      const asked = client.get(`${repo}/collaborators/${encodeURIComponent(login)}/permission`);
      const known = parse(z.object({ permission: z.string() }), asked).catch(nullOnStatus(404));
      const writes = known.then((answer) => answer?.permission === "admin" || answer?.permission === "write");
      return writes.catch(nullOnStatus(403));
    },
    async events(issue): Promise<IssueEvent[]> {
      const all = await parse(z.array(event), client.list(`${repo}/issues/${issue}/events`));
      return all.flatMap(({ id, event: name, actor, label, created_at: at }) => {
        const kind = EVENTS[name];
        return kind ? { id: String(id), kind, label: label?.name ?? null, actor, at } : [];
      });
    },
    async editedAt({ number }): Promise<number | null | "unknown"> {
      const [owner, name] = repository.split("/");
      const shape = z.object({ repository: z.object({ issue: z.object({ lastEditedAt: time.nullable() }) }) });
      const answer = await parse(shape, client.graphql(LAST_EDIT, { owner, name, number })).catch(
        nullOnStatus(403, 404),
      );
      return answer ? answer.repository.issue.lastEditedAt : "unknown";
    },
    comments: (number) => parse(z.array(comment), client.list(`${repo}/issues/${number}/comments`)),
    async reviews(number): Promise<Remark[]> {
      // In this order, a review that is submitted between the two is left whole for the next time.
      const all = await parse(z.array(review), client.list(`${repo}/pulls/${number}/reviews`));
      const lines = await parse(z.array(lineComment), client.list(`${repo}/pulls/${number}/comments`));
      const states = new Map(all.map(({ id, state }) => [id, state]));
      const own = all.flatMap(({ state, submitted_at: at, ...given }): Remark[] => {
        if (!at || state === "PENDING") return [];
        const asksNothing = state === "APPROVED" || state === "DISMISSED";
        return [{ ...remarkOf({ ...given, created_at: at, updated_at: at }), kind: "review", asksNothing }];
      });
      const onLines = lines.flatMap((one): Remark[] => {
        const state = one.pull_request_review_id ? (states.get(one.pull_request_review_id) ?? "PENDING") : "COMMENTED";
        const place = { path: one.path, line: one.line ?? one.original_line ?? null, isOld: one.side === "LEFT" };
        const thread = { id: String(one.in_reply_to_id ?? one.id), ...place, hunk: one.diff_hunk };
        return state === "PENDING"
          ? []
          : [{ ...remarkOf(one), kind: "line", thread, asksNothing: state === "DISMISSED" }];
      });
      return [...own, ...onLines];
    },
    async reply(number, thread, body): Promise<void> {
      await client.send("POST", `${repo}/pulls/${number}/comments/${thread.id}/replies`, { body });
    },
    async remove(_number, { kind, id }): Promise<void> {
      await client.send("DELETE", `${repo}/${kind === "line" ? "pulls" : "issues"}/comments/${id}`);
    },
    async pullsFrom(given): Promise<z.infer<typeof pull>[]> {
      const head = await withCurrentName(client, given);
      const query = { state: "all", head: `${head.repository.split("/")[0]}:${head.branch}` };
      const all = await parse(z.array(pull), client.list(`${repo}/pulls`, query));
      return all.filter((one) => isSameHead(one.head, head));
    },
    async openPull(head, base, title, body): Promise<z.infer<typeof pull>> {
      const fields = pullFields(repository, head, base, title, body);
      const open = (more: object): Promise<z.infer<typeof pull>> =>
        parse(pull, client.send("POST", `${repo}/pulls`, { ...fields, ...more }));
      // By default maintainers may push to the fork, which an organisation's cannot allow.
      return open({}).catch((error: unknown) =>
        messageOf(error).includes("fork_collab") ? open({ maintainer_can_modify: false }) : Promise.reject(error),
      );
    },
    async jobs(commit): Promise<Job[]> {
      const runs = await parse(z.array(checkRun), client.list(`${repo}/commits/${commit}/check-runs`));
      return [...runs, ...(await statusesOf(client, `${repo}/commits/${commit}/status`, PAGE))];
    },
    async failureOf(_commit, { name, summary, logId }): ReturnType<Forge["failureOf"]> {
      if (logId === undefined) return { name, summary, steps: [], log: null };
      const path = `${repo}/actions/jobs/${logId}`;
      const unavailable = nullOnStatus(403, 404, 410);
      const job = await parse(z.object({ steps: jobSteps }), client.get(path)).catch(unavailable);
      const log = await client.get(`${path}/logs`).catch(unavailable);
      const words = log instanceof ArrayBuffer ? Buffer.from(log).toString() : log;
      return { name, summary, steps: job?.steps ?? [], log: typeof words === "string" ? endOfLog(words) : null };
    },
  };
}

const answered = z.object({ status: z.number(), headers: z.record(z.string(), z.unknown()) });

function clientFor({ apiUrl, token, signal, progress }: ForgeAddress): Client & {
  graphql(query: string, variables: Record<string, unknown>): Promise<unknown>;
} {
  let limitedUntil = 0;
  /** The plugin's own wait could not be interrupted, and would hold back only the one request. */
  const holdAll = (seconds: number): false => {
    limitedUntil = Date.now() + seconds * 1000;
    progress(`GitHub's rate limit is reached. Waiting ${duration(seconds * 1000)}.`);
    return false;
  };
  const octokit = new (Octokit.plugin(paginateRest, retry, throttling))({
    auth: token,
    baseUrl: apiUrl,
    userAgent: "steadyhand",
    log: { debug() {}, info() {}, warn() {}, error() {} },
    throttle: { onRateLimit: holdAll, onSecondaryRateLimit: holdAll },
    retry: { doNotRetry: [400, 401, 403, 404, 409, 410, 422, 429, 451] },
    request: {
      fetch: (url: string, init: RequestInit) =>
        fetch(url, { ...init, signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MS)]) }),
    },
  });
  askOnlyForChanges(octokit);

  /** A request that was refused for a limit was not carried out, so a write may be sent again too. */
  const patiently = async <T>(request: string, work: () => Promise<T>): Promise<T> => {
    for (let tries = 1; ; tries++) {
      while (Date.now() < limitedUntil) await sleep(limitedUntil - Date.now(), undefined, { signal });
      const before = limitedUntil;
      try {
        return await work();
      } catch (error) {
        signal.throwIfAborted();
        const { status = null, headers } = answered.safeParse((error as { response?: unknown }).response).data ?? {};
        const isUnnamedLimit = status === 429 || (status === 403 && headers?.["retry-after"] !== undefined);
        if (limitedUntil === before && isUnnamedLimit) holdAll(Number(headers?.["retry-after"]) || 60);
        const isLimit = limitedUntil !== before;
        // A limit has no status here, so that nobody takes its 403 for a lack of rights.
        if (!isLimit || tries === TRIES_WHEN_LIMITED)
          throw forgeFailure(request, isLimit ? null : status, messageOf(error));
      }
    }
  };
  return {
    get: (path, query) =>
      patiently(`GET ${apiUrl}${path}`, async () => (await octokit.request(`GET ${path}`, query)).data),
    list: (path, query) =>
      patiently(`GET ${apiUrl}${path}`, () => octokit.paginate(`GET ${path}`, { ...query, ...PAGE })),
    send: (method, path, data) =>
      patiently(`${method} ${apiUrl}${path}`, async () => {
        // After a 502 the write may have been made all the same.
        return (await octokit.request(`${method} ${path}`, { data, request: { retries: 0 } })).data;
      }),
    graphql: (query, variables) => patiently(`A GraphQL query to ${apiUrl}`, () => octokit.graphql(query, variables)),
  };
}

/** A read that is answered with 304 does not count against the hourly limit. */
function askOnlyForChanges(octokit: Octokit): void {
  type Answer = Awaited<ReturnType<typeof octokit.request<string>>>;
  const kept = new Map<string, Answer>();
  octokit.hook.wrap("request", async (request, options) => {
    const { method, url } = octokit.request.endpoint.parse(options);
    if (method !== "GET" || url.endsWith("/logs")) return request(options);
    const earlier = kept.get(url);
    // The layers below this one were given the same object, so it is changed in place.
    if (earlier) options.headers["if-none-match"] = earlier.headers.etag;
    let answer: Answer;
    try {
      answer = await request(options);
    } catch (error) {
      if (!earlier || (error as { status?: number }).status !== 304) throw error;
      answer = earlier;
    }
    kept.delete(url);
    // A last page that is full stays the same when another comes to follow it.
    const mayHidePage = answer.data?.length === PAGE.per_page && !answer.headers.link?.includes('rel="next"');
    if (answer.headers.etag && !mayHidePage) kept.set(url, answer);
    for (const oldest of [...kept.keys()].slice(0, -ANSWERS_KEPT)) kept.delete(oldest);
    return structuredClone(answer); // paging changes what it is given
  });
}
