// A stand-in for GitHub on loopback, with real git behind it. Every request and answer is held to GitHub's OpenAPI description.

import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { answerFor, answerToQuery, faultsOfRequest, operationOf } from "./description.ts";

const TOKEN = "ghp_dummy0123456789dummy0123456789dummy01";
const WRITERS = ["me", "mate", "lint-bot"];
const REPO = "/repos/{owner}/{repo}";

/** `pageSize` is the most that it gives in one page, whatever is asked for. */
export async function newGitHubProject({ pageSize = 2, now = Date.now } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "steadyhand-github-"));
  const repository = "acme/app";
  const gitEnv = {
    PATH: process.env.PATH,
    HOME: folder,
    GIT_AUTHOR_NAME: "Mate",
    GIT_COMMITTER_NAME: "Mate",
    EMAIL: "mate@example.invalid",
  };
  const gitIn = (name, ...args) =>
    execFileSync("git", ["--git-dir", join(folder, `${name}.git`), ...args], {
      env: gitEnv,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  execFileSync("git", ["init", "--bare", "-qb", "main", join(folder, `${repository}.git`)], { env: gitEnv });

  const [issues, comments, reviews, lines, statuses, runs] = [[], [], [], [], [], []];
  /** What it was asked, with its status. */
  const requests = [];
  const faults = [];
  /** Each is given a request, and may return the answer to put in place of the real one: `before` or `after` it is carried out. */
  const mishaps = [];
  let ids = 100;
  const time = () => new Date(now()).toISOString().replace(/\.\d+/, "");
  const user = (login) => ({ login, id: 1, type: login.endsWith("-bot") ? "Bot" : "User" });
  const touched = (number) => Object.assign(issues[number - 1], { updated_at: time() });
  const record = (number, by, event, more) =>
    touched(number).events.push({ id: ++ids, event, actor: user(by), created_at: time(), ...more });
  const post = (list, number, by, fields) => {
    touched(number);
    list.push({ number, id: ++ids, user: user(by), created_at: time(), updated_at: time(), ...fields });
    return list.at(-1);
  };
  const remove = (list, wanted) =>
    list.splice(
      list.findIndex(({ id }) => id === Number(wanted)),
      1,
    ) && { status: 204 };
  const of = (list, number) => list.filter((one) => one.number === Number(number)).map(({ number: _, ...one }) => one);
  const open = (by, title, body, pull) => {
    const number = issues.length + 1;
    const html_url = `${origin}/${repository}/${pull ? "pull" : "issues"}/${number}`;
    issues.push({
      number,
      html_url,
      title,
      body,
      user: user(by),
      state: "open",
      labels: [],
      events: [],
      editedAt: null,
      pull,
    });
    return touched(number);
  };
  const asIssue = ({ events: _events, editedAt: _editedAt, pull, ...issue }) => ({
    ...issue,
    ...(pull && { pull_request: {} }),
  });
  const asPull = ({
    number,
    html_url,
    title,
    body,
    state,
    pull: { from, branch, base, merged_at = null, commit },
  }) => ({
    ...{ number, html_url, title, body, state, merged_at },
    base: { ref: base },
    head: { ref: branch, sha: commit ?? gitIn(from, "rev-parse", branch), repo: { full_name: from } },
  });

  const routes = {
    "GET /user": () => user("me"),
    [`GET ${REPO}`]: ({ owner }) => ({ full_name: `${owner}/app`, default_branch: "main" }),
    [`GET ${REPO}/collaborators/{username}/permission`]: ({ username }) => ({
      permission: WRITERS.includes(username) ? "write" : "read",
    }),
    [`GET ${REPO}/issues`]: (_, { state, labels, since = "" }) =>
      issues
        .filter((one) => (state === "all" || one.state === state) && one.updated_at >= since)
        .filter((one) => !labels || one.labels.some(({ name }) => name === labels))
        .map(asIssue)
        .reverse(),
    [`GET ${REPO}/issues/{issue_number}`]: ({ issue_number: n }) => asIssue(issues[n - 1]),
    [`GET ${REPO}/issues/{issue_number}/events`]: ({ issue_number: n }) => issues[n - 1].events,
    [`GET ${REPO}/issues/{issue_number}/comments`]: ({ issue_number: n }) => of(comments, n),
    [`POST ${REPO}/issues/{issue_number}/comments`]: ({ issue_number: n }, _, body) =>
      post(comments, Number(n), "me", body),
    [`PATCH ${REPO}/issues/comments/{comment_id}`]: ({ comment_id }, _, body) => {
      const comment = comments.find(({ id }) => id === Number(comment_id));
      touched(comment.number);
      return Object.assign(comment, body, { updated_at: time() });
    },
    [`DELETE ${REPO}/issues/comments/{comment_id}`]: ({ comment_id }) => remove(comments, comment_id),
    [`DELETE ${REPO}/pulls/comments/{comment_id}`]: ({ comment_id }) => remove(lines, comment_id),
    [`GET ${REPO}/pulls`]: (_, { head }) =>
      issues.filter(({ pull }) => pull && `${pull.from.split("/")[0]}:${pull.branch}` === head).map(asPull),
    [`POST ${REPO}/pulls`]: (_, _query, { head, base, title, body, maintainer_can_modify = true }) => {
      const [branch, owner = "acme"] = head.split(":").reverse();
      const refuse = (field, message) => ({
        status: 422,
        message: "Validation Failed",
        errors: [{ code: "custom", field, message }],
      });
      if (owner !== "acme" && maintainer_can_modify)
        return refuse("fork_collab", "Fork collab can't be granted by someone without permission");
      if (issues.some(({ pull, state }) => state === "open" && pull?.branch === branch))
        return refuse("head", "A pull request already exists");
      return asPull(open("me", title, body, { from: `${owner}/app`, branch, base }));
    },
    [`GET ${REPO}/pulls/{pull_number}`]: ({ pull_number: n }) => asPull(issues[n - 1]),
    [`PATCH ${REPO}/pulls/{pull_number}`]: ({ pull_number: n }, _, body) => asPull(Object.assign(touched(n), body)),
    [`GET ${REPO}/pulls/{pull_number}/reviews`]: ({ pull_number: n }) => of(reviews, n),
    [`GET ${REPO}/pulls/{pull_number}/comments`]: ({ pull_number: n }) => of(lines, n),
    [`POST ${REPO}/pulls/{pull_number}/comments/{comment_id}/replies`]: (
      { pull_number: n, comment_id },
      _,
      { body },
    ) => {
      const { id, path, line } = lines.find((one) => one.id === Number(comment_id));
      const review = post(reviews, Number(n), "me", { state: "COMMENTED", body: "", submitted_at: time() });
      return post(lines, Number(n), "me", { body, path, line, in_reply_to_id: id, pull_request_review_id: review.id });
    },
    [`POST ${REPO}/statuses/{sha}`]: ({ sha }, _, body) => {
      statuses.push({ sha, ...body });
      return body;
    },
    [`GET ${REPO}/commits/{ref}/status`]: ({ ref }) => ({
      statuses: [
        ...new Map(statuses.filter(({ sha }) => sha === ref).map(({ sha: _, ...one }) => [one.context, one])).values(),
      ],
    }),
    [`GET ${REPO}/commits/{ref}/check-runs`]: ({ ref }) => ({
      check_runs: runs
        .filter(({ head_sha }) => head_sha === ref)
        .map(({ log: _, ...run }) => ({ ...run, status: "completed", app: { slug: "github-actions" } })),
    }),
    [`GET ${REPO}/actions/jobs/{job_id}`]: ({ job_id }) => {
      const { conclusion } = runs.find(({ id }) => id === Number(job_id));
      return {
        steps: [
          { name: "Set up job", conclusion: "success" },
          { name: "Style", conclusion },
        ],
      };
    },
    [`GET ${REPO}/actions/jobs/{job_id}/logs`]: ({ job_id }) => ({ status: 302, location: `${origin}/logs/${job_id}` }),
  };

  function answerApi(request, url, body) {
    const operation = operationOf(request.method, url.pathname.replace("/api/v3", ""));
    const query = Object.fromEntries(url.searchParams);
    const fault = (text) => faults.push(`${request.method} ${request.url}: ${text}`);
    if (!routes[operation?.route])
      return fault("there is no such route") && { status: 404, body: { message: "Not Found" } };
    faultsOfRequest(operation, query, body).forEach(fault);
    const { route, params } = operation;
    let value = routes[route](params, query, body);
    const headers = {};
    const wrapped = ["statuses", "check_runs"].find((name) => value[name]);
    const list = Array.isArray(value) ? value : value[wrapped];
    if (list) {
      const [size, page] = [Math.min(Number(query.per_page ?? 30), pageSize), Number(query.page ?? 1)];
      const part = list.slice((page - 1) * size, page * size);
      value = wrapped ? { total_count: list.length, [wrapped]: part } : part;
      const next = new URL(url);
      next.searchParams.set("page", String(page + 1));
      if (page * size < list.length) headers.link = `<${next}>; rel="next"`;
    }
    const { status = request.method === "POST" ? 201 : 200, location, ...rest } = Array.isArray(value) ? {} : value;
    const answer = answerFor(operation, status, Array.isArray(value) ? value : rest);
    answer.faults.forEach(fault);
    if (location) return { status, headers: { location } };
    if (request.method !== "GET") return { status, body: answer.body };
    headers.etag = `W/"${createHash("sha256").update(JSON.stringify(answer.body)).digest("hex")}"`;
    return request.headers["if-none-match"] === headers.etag
      ? { status: 304, headers }
      : { status, headers, body: answer.body };
  }

  function answerGraphql(request) {
    const issue = ({ number }) => ({ lastEditedAt: issues[number - 1].editedAt });
    const body = answerToQuery(request, { repository: () => ({ issue }) });
    faults.push(...(body.errors ?? []).map(({ message }) => `GraphQL: ${message}`));
    return { status: 200, body };
  }

  function answerGit(request, url, input) {
    const [name, password] = atob(request.headers.authorization?.replace("Basic ", "") ?? "").split(":");
    if (name !== "mate" && password !== TOKEN)
      return { status: 401, headers: { "www-authenticate": "Basic" }, raw: "" };
    const env = {
      ...gitEnv,
      ...{ GIT_PROJECT_ROOT: folder, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: name, REQUEST_METHOD: request.method },
      ...{ PATH_INFO: url.pathname, QUERY_STRING: url.search.slice(1), CONTENT_TYPE: request.headers["content-type"] },
      ...{ GIT_PROTOCOL: request.headers["git-protocol"], HTTP_CONTENT_ENCODING: request.headers["content-encoding"] },
    };
    const { stdout } = spawnSync("git", ["http-backend"], { env, input });
    const head = stdout.subarray(0, stdout.indexOf("\r\n\r\n")).toString();
    return {
      status: 200,
      headers: Object.fromEntries(head.split("\r\n").map((line) => line.split(": "))),
      raw: stdout.subarray(head.length + 4),
    };
  }

  function answerTo(request, input) {
    const url = new URL(request.url, `http://${request.headers.host}`);
    if (url.pathname.includes(".git/")) return answerGit(request, url, input);
    if (url.pathname.startsWith("/logs/")) {
      return {
        status: 200,
        headers: { "content-type": "text/plain" },
        raw: runs.find(({ id }) => url.pathname === `/logs/${id}`).log,
      };
    }
    const line = `${request.method} ${request.url}`;
    const body = input.length > 0 ? JSON.parse(input) : undefined;
    const mishap = mishaps.find(({ on, times }) => times > 0 && on.test(line));
    if (mishap) mishap.times--;
    const isSignedIn = request.headers.authorization === `token ${TOKEN}`;
    const real = () => (url.pathname === "/api/graphql" ? answerGraphql(body) : answerApi(request, url, body));
    if (mishap?.isCarriedOut) real();
    const answer = mishap ?? (isSignedIn ? real() : { status: 401, body: { message: "Bad credentials" } });
    requests.push({ line, status: answer.status, at: Date.now() });
    return answer;
  }

  const server = createServer(async (request, response) => {
    try {
      const { status, headers, body, raw } = answerTo(request, await buffer(request));
      response.writeHead(status, { ...(body && { "content-type": "application/json" }), ...headers });
      response.end(raw ?? (body && JSON.stringify(body)));
    } catch (error) {
      if (!request.readableAborted) faults.push(`${request.method} ${request.url}: ${error.stack}`);
      response.writeHead(500).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const origin = `http://127.0.0.1:${port}`;
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
    rmSync(folder, { recursive: true, force: true });
    expect(faults).toEqual([]);
  });

  return {
    kind: "github",
    port,
    apiPath: "/api/v3",
    repository,
    tokens: { me: TOKEN },
    requests,
    mishaps,
    ciFiles: {},
    pushUrl: (name = repository) => join(folder, `${name}.git`),
    ready() {},
    fork() {
      execFileSync("git", ["clone", "--bare", "-q", `${repository}.git`, "acme-forks/app.git"], {
        cwd: folder,
        env: gitEnv,
      });
      return "acme-forks/app";
    },
    openIssue: (by, title, body) => open(by, title, body).number,
    /** One whose branch is not there, for a test that only reads. */
    openPull: (branch, commit) => asPull(open("me", branch, "", { from: repository, branch, base: "main", commit })),
    editIssue(by, number, fields) {
      if (fields.body) issues[number - 1].editedAt = time();
      if (fields.title) record(number, by, "renamed", { rename: { from: "", to: fields.title } });
      if (fields.state) record(number, by, fields.state === "open" ? "reopened" : "closed");
      Object.assign(touched(number), fields);
    },
    issue: (number) => issues[number - 1],
    label(by, number) {
      issues[number - 1].labels = [{ name: "agent" }];
      record(number, by, "labeled", { label: { name: "agent" } });
    },
    unlabel(by, number) {
      issues[number - 1].labels = [];
      record(number, by, "unlabeled", { label: { name: "agent" } });
    },
    comment: (by, number, body) => post(comments, number, by, { body }),
    comments: (number) => of(comments, number).map(({ body }) => body),
    review(by, number, body, onLines) {
      const { id } = post(reviews, number, by, { state: "CHANGES_REQUESTED", body, submitted_at: time() });
      for (const one of onLines)
        post(lines, number, by, { ...one, pull_request_review_id: id, diff_hunk: "@@ -0,0 +1 @@" });
    },
    reply(by, number, fields) {
      const { id } = lines.find((one) => one.number === number && one.path === fields.path);
      post(lines, number, by, { ...fields, in_reply_to_id: id });
    },
    lineComments: (number) => of(lines, number).map(({ path, line, body }) => ({ path, line, body })),
    pulls: () =>
      issues
        .filter(({ pull }) => pull)
        .map(asPull)
        .map(({ number, title, body, head, html_url: url }) => ({
          number,
          title,
          body,
          url,
          from: head.repo.full_name,
          branch: head.ref,
          commit: head.sha,
        })),
    editPull: (_by, number, fields) => Object.assign(touched(number), fields),
    squash(number) {
      const { pull, body } = Object.assign(touched(number), { state: "closed" });
      const tree = gitIn(repository, "merge-tree", "--write-tree", "main", pull.branch);
      gitIn(
        repository,
        "update-ref",
        "refs/heads/main",
        gitIn(repository, "commit-tree", tree, "-p", "main", "-m", "Squashed"),
      );
      pull.merged_at = time();
      for (const [, closed] of body.matchAll(/\b(?:closes|fixes) #(\d+)/gi)) touched(closed).state = "closed";
    },
    statuses: (commit) => [
      ...runs
        .filter(({ head_sha }) => head_sha === commit)
        .map(({ name, conclusion }) => ({ name, state: conclusion })),
      ...statuses
        .filter(({ sha }) => sha === commit)
        .map(({ context, state, description }) => ({ name: context, state, description })),
    ],
    runCi(commits, faultOf) {
      for (const head_sha of commits.filter((commit) => !runs.some((run) => run.head_sha === commit))) {
        const fault = faultOf(head_sha);
        const log = [fault, "##[error]Process completed with exit code 1.", "Cleaning up orphan processes"].map(
          (text) => `2020-01-01T00:00:00.0000000Z ${text}`,
        );
        runs.push({
          id: ++ids,
          head_sha,
          name: "CI / lint",
          conclusion: fault ? "failure" : "success",
          log: log.join("\n"),
        });
      }
    },
  };
}
