import { statSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { world } from "../support/world.ts";

let w: ReturnType<typeof world>;
let api: Awaited<ReturnType<typeof serve>>;
let cleanUp = () => {};
beforeAll(async () => {
  w = world({
    finished(work) {
      cleanUp = work;
    },
  });
  api = await serve(w, { args: ["--allow-host", "tunnel.test"] });
});
afterAll(() => cleanUp());

/** Unlike fetch, this sends any Host and any path as given. */
function raw(method, path, headers = {}, body) {
  return new Promise((resolve, reject) =>
    request({ host: "127.0.0.1", port: api.port, method, path, headers, agent: false }, (response) =>
      resolve(response.resume()),
    )
      .on("error", reject)
      .end(body),
  );
}
const status = async (...args) => (await raw(...args)).statusCode;

test("it listens on loopback, and keeps its token in a private file and out of piped output", () => {
  expect(api.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(statSync(join(w.home, "token")).mode & 0o777).toBe(0o600);
  expect(api.seen.stdout + api.seen.stderr).not.toContain(api.token);
});

test("every route but the login needs the token", async () => {
  const { paths } = await api.get("/openapi.json");
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method, path]),
  );
  expect(routes.length).toBeGreaterThan(30);
  for (const [method, path] of routes.filter(([, path]) => path !== "/api/login")) {
    for (const headers of [{}, { authorization: "Bearer wrong" }]) {
      expect([path, await status(method, path.replace(/{\w+}/g, "x"), headers)]).toEqual([path, 401]);
    }
  }
});

test("the token is exchanged for a cookie that scripts and other sites cannot use", async () => {
  expect(await status("POST", "/api/login", {}, '{"token":"wrong"}')).toBe(401);
  const [set] = (await raw("POST", "/api/login", {}, JSON.stringify({ token: api.token }))).headers["set-cookie"];
  const [cookie] = set.split(";");

  expect(set).toMatch(/HttpOnly.*SameSite=Strict/);
  expect(set).not.toContain(api.token);
  expect(await status("GET", "/api/plans", { cookie })).toBe(200);
  expect(await status("GET", "/api/plans", { cookie, "sec-fetch-site": "same-site" })).toBe(401);
});

test.each([
  [403, { host: "rebound.test" }],
  [403, { host: "localhost.rebound.test" }],
  [403, { origin: "http://other.test" }],
  [403, { origin: "http://127.0.0.1:1" }],
  [403, { origin: "null" }],
  [200, { host: "localhost:9", origin: "http://localhost:9" }],
  [200, { host: "tunnel.test", origin: "https://tunnel.test" }],
  [200, { origin: "https://tunnel.test" }],
])("even with the token, the answer is %i to %j", async (wanted, headers) => {
  expect(await status("GET", "/api/plans", { ...api.headers, ...headers })).toBe(wanted);
});

test("answers allow no inline script and no framing", async () => {
  for (const path of ["/", "/api/plans"]) {
    const policy = (await raw("GET", path)).headers["content-security-policy"];
    expect(policy).toMatch(/default-src 'self';.*frame-ancestors 'none'/);
    expect(policy).not.toContain("unsafe");
  }
});

test("no file outside the page is served", async () => {
  for (const path of ["/assets/../../cli.js", "/assets/..%2f..%2fcli.js", "/%2e%2e/cli.js", "/..%2fcli.js"]) {
    expect((await raw("GET", path)).headers["content-type"] ?? "").not.toContain("javascript");
  }
});

test("a body that is too large or not JSON is refused", async () => {
  expect(await status("POST", "/api/plans", { ...api.headers, "content-length": 5 << 20 })).toBe(413);
  expect(await status("POST", "/api/plans", api.headers, "{")).toBe(400);
});

test("a body of no stated length is read, up to the limit", async () => {
  const chunked = { "transfer-encoding": "chunked" };
  expect(await status("POST", "/api/login", chunked, JSON.stringify({ token: api.token }))).toBe(200);
  expect(await status("POST", "/api/login", chunked, " ".repeat(2000))).toBe(413);
});

test("a POST with no body at all, as curl sends it, reaches its route", async () => {
  const socket = connect(api.port, "127.0.0.1");
  const headers = `Host: 127.0.0.1\r\nAuthorization: Bearer ${api.token}\r\nConnection: close`;
  socket.write(`POST /api/plans/nope/accept HTTP/1.1\r\n${headers}\r\n\r\n`);
  expect(await text(socket)).toMatch(/^HTTP\S+ 404.*NO_PLAN/s);
});

test("a port that is taken is named", async () => {
  expect(await w.cli("serve", "--port", String(api.port))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--port"),
  });
});
