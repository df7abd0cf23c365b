// The HTTP application: its guards, its routes, its errors, and the page's files.

import { fileURLToPath } from "node:url";
import { serveStatic } from "@hono/node-server/serve-static";
import { OpenAPIHono } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import * as z from "zod";
import type { LongRunning } from "../app/process/long-running.ts";
import { asFailure, type ErrorCode, Failure } from "../core/errors.ts";
import { VERSION } from "../system/self.ts";
import { addEvents } from "./events.ts";
import type { Guard } from "./guard.ts";
import { addMachine } from "./machine.ts";
import { Once } from "./once.ts";
import { addPersona } from "./persona.ts";
import { addPlanChanges } from "./plan-changes.ts";
import { addPlanLists } from "./plan-lists.ts";
import { addPlanReads } from "./plan-reads.ts";
import { addReview } from "./review.ts";
import { router } from "./router.ts";
import { addSessions, LARGEST_TURN } from "./sessions.ts";
import { addTips } from "./tips.ts";
import { addTranscripts } from "./transcripts.ts";

/** The bundle's files sit beside this folder. */
const PAGE = fileURLToPath(new URL("web", import.meta.url));
/** Room for the largest brief, escaped as JSON. */
const LARGEST_BODY = 4 * 2 ** 20;

const STATUS: [401 | 403 | 404 | 409 | 413 | 429 | 503, ErrorCode[]][] = [
  [401, ["UNAUTHORIZED"]],
  [403, ["FORBIDDEN", "USER_ONLY"]],
  [404, ["NOT_FOUND", "NO_PLAN", "NO_GOAL", "NO_SESSION", "NO_PERSONA"]],
  [409, ["TURN_RUNNING", "TURN_NOT_RUNNING", "WRONG_STATE", "NO_QUESTION", "KEY_REUSED", "BAD_STEER", "DRAFT_CHANGED"]],
  [409, ["MERGE_CONFLICT", "MERGE_BLOCKED", "CHECKS_FAILED", "PLAN_EXISTS", "LEASE_HELD", "PERSONA_CHANGED"]],
  [413, ["TOO_LARGE"]],
  [429, ["QUEUE_FULL"]],
  [503, ["STORE_BUSY", "PERSONA_BUSY"]],
];

const SELF = ["'self'"];
const NONE = ["'none'"];
const POLICY = {
  defaultSrc: SELF,
  imgSrc: [...SELF, "data:", "blob:"],
  objectSrc: NONE,
  baseUri: NONE,
  formAction: SELF,
  frameAncestors: NONE,
};

function limit(maxSize: number): MiddlewareHandler {
  return bodyLimit({
    maxSize,
    onError(): never {
      throw new Failure("TOO_LARGE", `This request's body may have ${Math.floor(maxSize / 1024)} KB.`);
    },
  });
}

export function buildApp(runtime: LongRunning, guard: Guard): OpenAPIHono {
  const app = new OpenAPIHono();
  const route = router(app, new Once(runtime.store.requests));
  app.onError((error, http) => {
    const { code, message, details, exitCode } = asFailure(error);
    if (code === "INTERNAL") runtime.host().progress(`${http.req.method} ${http.req.path}: ${error.stack ?? message}`);
    const [status] = STATUS.find(([, codes]) => codes.includes(code)) ?? [exitCode === 2 ? 400 : 500];
    return http.json({ error: { code, message, ...details } }, status);
  });
  // First, so that it has the last word: a browser that opened an artifact anyway would give it no origin and no scripts.
  app.use("/api/plans/:id/artifacts/*", async (http, next) => {
    await next();
    http.header(
      "content-security-policy",
      "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    );
  });
  app.use(
    secureHeaders({ contentSecurityPolicy: POLICY, strictTransportSecurity: false, xFrameOptions: "DENY" }),
    guard.checkSite,
  );
  app.use(async (http, next) => {
    await next();
    const built = http.req.path.startsWith("/assets/") && http.res.ok;
    if (!http.res.headers.has("cache-control"))
      http.header("cache-control", built ? "max-age=31536000, immutable" : "no-store");
  });

  app.use("/api/login", limit(1024));
  route(
    "POST /login",
    {
      summary: "Exchanges the token for the browser's cookie.",
      body: z.object({ token: z.string() }),
      answer: z.object({}),
      open: true,
      changesNothing: true,
    },
    async ({ body, http }) => {
      guard.logIn(http, body.token);
      return {};
    },
  );
  app.use("/api/*", guard.checkToken, (http, next) =>
    limit(http.req.path.endsWith("/turns") ? LARGEST_TURN : LARGEST_BODY)(http, next),
  );
  for (const add of [
    addPlanLists,
    addPlanReads,
    addReview,
    addPlanChanges,
    addSessions,
    addTranscripts,
    addMachine,
    addPersona,
    addTips,
    addEvents,
  ])
    add(route, runtime);
  app.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  route("GET /openapi.json", { summary: "This description.", answer: z.looseObject({}) }, async () =>
    app.getOpenAPI31Document({
      openapi: "3.1.0",
      info: { title: "steadyhand", version: VERSION },
      security: [{ token: [] }],
    }),
  );

  const missing: MiddlewareHandler = ({ req }) => {
    throw new Failure("NOT_FOUND", `There is no ${req.method} ${req.path}. /api/openapi.json lists the routes.`);
  };
  app.all("/api/*", missing);
  app.get("/assets/*", serveStatic({ root: PAGE }), missing);
  app.get("*", serveStatic({ root: PAGE }), serveStatic({ root: PAGE, path: "index.html" }));
  app.all("*", missing);
  return app;
}
