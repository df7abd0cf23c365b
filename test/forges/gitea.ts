// A real Gitea on loopback, and what people do on it. Its CI is Gitea Actions, for which the test plays the runner.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { untilForge as until } from "./team.ts";

export const PASSWORD = "dummy-password";
const PEOPLE = ["me", "mate", "stranger", "lint-bot"];
/** As docs/forges.md names them. */
const SCOPES = ["write:repository", "write:issue", "read:user", "read:organization"];
const WORKFLOW = `name: CI
on: { pull_request: {}, push: { branches: [main] } }
jobs:
  lint:
    runs-on: test
    steps: [{ name: Style, run: lint }]
`;

export async function startGitea() {
  const folder = mkdtempSync(join(tmpdir(), "steadyhand-gitea-"));
  const port = await getPort({ host: "127.0.0.1" });
  const origin = `http://127.0.0.1:${port}`;
  // Gitea refuses to run as root.
  const ids = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const user = ids.uid ? "nobody" : userInfo().username;
  if (ids.uid) chownSync(folder, ids.uid, ids.gid);
  const settings = `WORK_PATH = ${folder}
RUN_USER = ${user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = ${origin}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[migrations]
ALLOW_LOCALNETWORKS = true
[log]
LEVEL = Error
`;
  const config = join(folder, "app.ini");
  writeFileSync(config, settings);
  if (ids.uid) chownSync(config, ids.uid, ids.gid);
  const options = { ...ids, cwd: folder, env: { PATH: process.env.PATH, HOME: folder, USER: user } };
  const gitea = (...args) => execFileSync(process.env.GITEA, ["-c", config, ...args], { ...options, stdio: "pipe" });
  gitea("migrate");
  const account = ["--username", "boss", "--password", PASSWORD, "--email", "boss@example.invalid"];
  gitea("admin", "user", "create", "--admin", ...account, "--must-change-password=false");
  const server = spawn(process.env.GITEA, ["-c", config, "web"], { ...options, stdio: "ignore" });
  const exited = once(server, "exit");
  await until(() => {
    if (server.exitCode !== null) throw new Error(`Gitea ended with ${server.exitCode}.`);
    return fetch(`${origin}/api/v1/version`).catch(() => null);
  });

  /** Gitea hashes a password at each request, and a token only once. */
  const own = {};
  async function api(by, method, path, body) {
    const authorization = own[by] ? `token ${own[by]}` : `Basic ${btoa(`${by}:${PASSWORD}`)}`;
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${origin}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text && JSON.parse(text);
  }
  async function list(path) {
    const all = [];
    for (let page = 1; ; page++) {
      const some = await api("boss", "GET", `${path}${path.includes("?") ? "&" : "?"}page=${page}`);
      if (some.length === 0) return all;
      all.push(...some);
    }
  }
  for (const username of PEOPLE) {
    const email = `${username}@example.invalid`;
    await api("boss", "POST", "/admin/users", { username, email, password: PASSWORD, must_change_password: false });
  }
  const tokenOf = async (by, scopes) =>
    (await api(by, "POST", `/users/${by}/tokens`, { name: scopes[0], scopes })).sha1;
  const tokens = { me: await tokenOf("me", SCOPES), boss: await tokenOf("boss", SCOPES) };
  for (const name of ["boss", ...PEOPLE]) own[name] = await tokenOf(name, ["all"]);
  let made = 0;

  /** In an organisation of its own. All but the stranger may write to it, and only `boss` is its admin. */
  async function newProject({ isPrivate = false } = {}) {
    const owner = `acme${++made}`;
    const repository = `${owner}/app`;
    const repo = `/repos/${repository}`;
    await api("boss", "POST", "/orgs", { username: owner });
    await api("boss", "POST", `/orgs/${owner}/repos`, { name: "app", default_branch: "main", private: isPrivate });
    for (const name of PEOPLE.filter((one) => isPrivate || one !== "stranger")) {
      await api("boss", "PUT", `${repo}/collaborators/${name}`, { permission: name === "stranger" ? "read" : "write" });
    }
    const label = await api("boss", "POST", `${repo}/labels`, { name: "agent", color: "#336699" });
    const statuses = async (commit) =>
      (await list(`${repo}/commits/${commit}/statuses`)).map(({ context, status, description }) => ({
        name: context,
        state: status,
        description,
      }));
    let runner = null;
    const asRunner = async (method, body) => {
      const headers = { "content-type": "application/json", ...runner };
      const url = `${origin}/api/actions/runner.v1.RunnerService/${method}`;
      return (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
    };
    return {
      kind: "gitea",
      port,
      repository,
      tokens,
      api,
      ciFiles: { ".gitea/workflows/ci.yml": WORKFLOW },
      pushUrl: (name = repository) => `http://mate:${own.mate}@127.0.0.1:${port}/${name}.git`,
      /** Once it has its first commit, which Gitea takes in a moment after the push. */
      ready: () => until(async () => !(await api("boss", "GET", repo)).empty),
      async fork() {
        await api("me", "POST", "/orgs", { username: `${owner}-forks` });
        return (await api("me", "POST", `${repo}/forks`, { organization: `${owner}-forks` })).full_name;
      },
      openIssue: async (by, title, body) => (await api(by, "POST", `${repo}/issues`, { title, body })).number,
      editIssue: (by, number, fields) => api(by, "PATCH", `${repo}/issues/${number}`, fields),
      issue: (number) => api("boss", "GET", `${repo}/issues/${number}`),
      label: (by, number) => api(by, "POST", `${repo}/issues/${number}/labels`, { labels: [label.id] }),
      unlabel: (by, number) => api(by, "DELETE", `${repo}/issues/${number}/labels/${label.id}`),
      comment: (by, number, body) => api(by, "POST", `${repo}/issues/${number}/comments`, { body }),
      comments: async (number) =>
        (await api("boss", "GET", `${repo}/issues/${number}/comments`)).map(({ body }) => body),
      review: (by, number, body, lines) =>
        api(by, "POST", `${repo}/pulls/${number}/reviews`, {
          event: "REQUEST_CHANGES",
          body,
          comments: lines.map(({ line, ...rest }) => ({ ...rest, new_position: line })),
        }),
      reply: (by, number, { path, line, body }) =>
        api(by, "POST", `${repo}/pulls/${number}/reviews`, {
          event: "COMMENT",
          comments: [{ path, body, new_position: line }],
        }),
      async lineComments(number) {
        const reviews = await list(`${repo}/pulls/${number}/reviews`);
        const each = reviews.map(({ id }) => api("boss", "GET", `${repo}/pulls/${number}/reviews/${id}/comments`));
        return (await Promise.all(each)).flat().map(({ path, position, body }) => ({ path, line: position, body }));
      },
      pulls: async () =>
        (await list(`${repo}/pulls?state=all&sort=oldest`)).map(({ number, title, body, head, html_url }) => ({
          number,
          title,
          body,
          url: html_url,
          from: head.repo.full_name,
          branch: head.ref,
          commit: head.sha,
        })),
      editPull: (by, number, fields) => api(by, "PATCH", `${repo}/pulls/${number}`, fields),
      /** Gitea refuses while it is still working out whether it can. */
      squash: (number) =>
        until(() =>
          api("mate", "POST", `${repo}/pulls/${number}/merge`, { Do: "squash" }).then(
            () => true,
            (error) => (/try again later/i.test(error.message) ? false : Promise.reject(error)),
          ),
        ),
      statuses,
      /** Runs jobs until each of `commits` has its result. `faultOf` gives what a commit's job prints as it fails. */
      async runCi(commits, faultOf) {
        if (!runner) {
          const { token } = await api("boss", "POST", `${repo}/actions/runners/registration-token`);
          const registered = await asRunner("Register", { name: "test", token, labels: ["test"], version: "v1" });
          runner = { "x-runner-uuid": registered.runner.uuid, "x-runner-token": registered.runner.token };
        }
        const hasResult = async (commit) =>
          (await statuses(commit)).some((one) => /^CI/.test(one.name) && one.state !== "pending");
        const runJobs = async () => {
          const { task } = await asRunner("FetchTask", { tasksVersion: 0 });
          if (!task) return (await Promise.all(commits.map(hasResult))).every(Boolean);
          const [fault, time] = [faultOf(task.context.sha), new Date().toISOString()];
          await asRunner("UpdateLog", {
            taskId: task.id,
            index: 0,
            rows: [{ time, content: fault ?? "Fine." }],
            noMore: true,
          });
          const result = fault ? "RESULT_FAILURE" : "RESULT_SUCCESS";
          const steps = [{ id: 0, result, startedAt: time, stoppedAt: time, logIndex: 0, logLength: 1 }];
          await asRunner("UpdateTask", { state: { id: task.id, result, stoppedAt: time, steps } });
          return runJobs();
        };
        await until(runJobs);
      },
    };
  }

  return {
    newProject,
    async stop() {
      server.kill("SIGKILL");
      await exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
