import { expect, test } from "vitest";
import { openGitHub } from "../../src/delivery/forges/github.ts";
import { answerFor, answerToQuery, faultsOfRequest, operationOf } from "./description.ts";
import { newGitHubProject } from "./github.ts";
import { tellStory } from "./story.ts";

const BAD_GATEWAY = { status: 502, body: { message: "Server Error" } };
const SECONDARY_LIMIT = {
  status: 403,
  headers: { "retry-after": "3" },
  body: { message: "You have exceeded a secondary rate limit." },
};

const clientOf = ({ port, repository, tokens }, signal = new AbortController().signal, progress = () => {}) =>
  openGitHub({ apiUrl: `http://127.0.0.1:${port}/api/v3`, repository, token: tokens.me, signal, progress });

test("three labelled issues become three green pull requests, through pages, 304s, a rate limit and 502s", async () => {
  const project = await newGitHubProject();
  project.mishaps.push(
    { on: /^GET .*\/events/, times: 1, ...BAD_GATEWAY },
    { on: /^POST .*\/issues\/1\/comments/, times: 1, isCarriedOut: true, ...BAD_GATEWAY },
    { on: /^POST .*\/pulls$/, times: 1, isCarriedOut: true, ...BAD_GATEWAY },
    { on: /^POST .*\/replies/, times: 1, ...BAD_GATEWAY },
    { on: /^POST .*\/statuses/, times: 1, ...SECONDARY_LIMIT },
  );
  const t = await tellStory(project);

  const { requests, mishaps } = project;
  expect(mishaps.map(({ times }) => times)).toEqual([0, 0, 0, 0, 0]);
  expect(requests.some(({ line }) => line.includes("page=2"))).toBe(true);
  expect(requests.some(({ status }) => status === 304)).toBe(true);
  const limited = requests.findIndex(({ status }) => status === 403);
  expect(requests[limited + 1].at - requests[limited].at).toBeGreaterThanOrEqual(3000);
  const { prompt } = t.turns("owner").find((turn) => turn.prompt.includes("Make CI pass"));
  expect(prompt).toMatch(/Failing steps:\n> - Style\n(?!.*orphan)/s);
});

test("a request or an answer that is not as the description says would be noticed", () => {
  const open = operationOf("POST", "/repos/acme/app/pulls");
  expect(faultsOfRequest(open, {}, { head: "a", base: "b" })).toEqual([]);
  expect(faultsOfRequest(open, { draft: "1" }, { head: 1, branch: "b" })).toHaveLength(3);
  expect(answerFor(open, 201, { state: "shut" }).faults).toHaveLength(1);
  expect(answerFor(open, 200, {}).faults).toHaveLength(1);
  expect(operationOf("POST", "/repos/acme/app/pull-requests")).toBeNull();
  const query = '{ repository(owner: "acme", name: "app") { issue(number: 1) { editedAt } } }';
  expect(answerToQuery({ query }, {}).errors).toMatchObject([{ message: expect.stringContaining("editedAt") }]);
});

test("a comment that begins a new page is seen, though the full page before it has not changed", async () => {
  const project = await newGitHubProject({ pageSize: 100 });
  const [forge, number] = [clientOf(project), project.openIssue("mate", "Long", "")];
  for (let count = 0; count < 100; count++) project.comment("mate", number, "More");
  expect(await forge.comments(number)).toHaveLength(100);
  project.comment("mate", number, "One more");
  expect(await forge.comments(number)).toHaveLength(101);
});

test("a pull request is found from a remote that has its repository's old name", async () => {
  const project = await newGitHubProject();
  project.openPull("work", "0".repeat(40));
  expect(await clientOf(project).pullsFrom({ repository: "acme/old-name", branch: "work" })).toHaveLength(1);
});

test("the wait for the hourly limit is told, holds every request, and can be interrupted", async () => {
  const project = await newGitHubProject();
  const headers = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.round(Date.now() / 1000) + 1830) };
  project.mishaps.push({ on: /./, times: 1, status: 403, headers, body: { message: "API rate limit exceeded" } });
  const stop = new AbortController();
  let tell = (_text: string) => {};
  const told = new Promise((resolve) => {
    tell = resolve;
  });
  const forge = clientOf(project, stop.signal, tell);
  const first = forge.mayWrite("mate");
  expect(await told).toMatch(/^GitHub's rate limit is reached\. Waiting (29|30)m/);
  const both = Promise.allSettled([first, forge.defaultBranch()]);
  stop.abort();
  expect((await both).map(({ reason }) => reason?.name)).toEqual(["AbortError", "AbortError"]);
  expect(project.requests).toHaveLength(1);
});
