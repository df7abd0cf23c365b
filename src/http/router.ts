// Defines a route once: its schemas check the request, type its handler, and describe it in OpenAPI.

import { createHash } from "node:crypto";
import type { OpenAPIHono, RouteConfig } from "@hono/zod-openapi";
import type { Context as HttpContext } from "hono";
import * as z from "zod";
import { Failure } from "../core/errors.ts";
import { badFields, describeBadFields, FULL_PATH, NOT_BLANK } from "../system/bad-fields.ts";
import { expandHome } from "../system/home.ts";
import type { Once, Recorder } from "./once.ts";
import { ERROR } from "./schemas.ts";

interface Spec<Body, Query> {
  summary: string;
  body?: z.ZodType<Body>;
  /** Unknown fields are ignored. These ask for what `body` would not do, so each is refused with its advice. */
  misplaced?(body: Body): Record<string, string>;
  query?: z.ZodType<Query> & z.ZodObject;
  /** A schema for JSON, or a media type where the handler makes the response itself. */
  answer: z.ZodType | string;
  status?: 201 | 202;
  /** It needs no token. */
  open?: boolean;
  /** It is no GET, yet stores nothing, so a key means nothing to it. */
  changesNothing?: boolean;
  /** Answers a repeated request, given the `id` of the first answer. Without it, the first answer is kept and given. */
  again?(id: string): Promise<object>;
}

type Params<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Record<Name, string> & Params<Rest>
  : Path extends `${string}:${infer Name}`
    ? Record<Name, string>
    : unknown;

interface Given<Body, Query> {
  body: Body;
  query: Query;
  http: HttpContext;
  key: string | undefined;
  /** A change that would be doubled by a repeat calls this, so that no crash can come between it and its key. */
  record: Recorder;
}

export type Route = <Path extends string, Body = undefined, Query = undefined>(
  signature: Path,
  spec: Spec<Body, Query>,
  handle: (request: Params<Path> & Given<Body, Query>) => Promise<object>,
) => void;

/** A signature is a method and a path below /api, as in "GET /plans/:id". */
export function router(app: OpenAPIHono, once: Once): Route {
  return (signature, spec, handle) => {
    const [method = "", path = ""] = signature.replace(" ", " /api").split(" ");
    const changes = method !== "GET" && !spec.changesNothing;
    app.openAPIRegistry.registerPath(describe(method, path, changes ? { ...spec, body: withKey(spec.body) } : spec));
    app.on(method, path, async (http) => {
      const { key, ...sent } = method === "GET" ? {} : parse(KEYED, await jsonOf(http));
      const body = spec.body && bodyOf(spec.body, sent, spec.misplaced);
      const query = spec.query && parse(spec.query, http.req.query());
      const first = (record: Recorder): Promise<object> =>
        handle({ ...http.req.param(), body, query, http, key, record } as Parameters<typeof handle>[0]);
      const answer = await (changes && key !== undefined
        ? once.run({ route: `${method} ${http.req.path}`, key, content: hash([body, query]) }, { ...spec, first })
        : first(async () => {}));
      return answer instanceof Response ? answer : http.json(answer, spec.status ?? 200);
    });
  };
}

function hash(content: unknown): string {
  return createHash("sha256").update(JSON.stringify(content)).digest("hex");
}

function withKey(body: z.ZodType | undefined): z.ZodType {
  return body instanceof z.ZodObject ? body.safeExtend({ key: KEY }) : z.object({ key: KEY });
}

function describe(
  method: string,
  path: string,
  { summary, body, query, answer, status, open }: Spec<unknown, unknown>,
): RouteConfig {
  const json = (schema: z.ZodType): { content: Record<string, { schema: z.ZodType }> } => ({
    content: { "application/json": { schema } },
  });
  const names = [...path.matchAll(/:(\w+)/g)].map(([, name]) => [name, z.string()]);
  return {
    method: method.toLowerCase() as RouteConfig["method"],
    path: path.replace(/:(\w+)/g, "{$1}"),
    summary,
    ...(open && { security: [] }),
    request: { params: z.object(Object.fromEntries(names)), query, body: body && json(body) },
    responses: {
      [status ?? 200]: {
        description: summary,
        ...(typeof answer === "string" ? { content: { [answer]: { schema: z.string() } } } : json(answer)),
      },
      default: { description: "A failure, with the code that the command line would give.", ...json(ERROR) },
    },
  };
}

async function jsonOf(http: HttpContext): Promise<unknown> {
  const text = await http.req.text();
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch {
    throw new Failure("BAD_USAGE", "The request's body is not JSON.");
  }
}

function bodyOf<Body>(schema: z.ZodType<Body>, sent: unknown, misplaced: Spec<Body, unknown>["misplaced"]): Body {
  const body = parse(schema, sent);
  for (const [field, advice] of Object.entries(misplaced?.(body) ?? {})) {
    if ((Object(sent)[field] ?? false) === false) continue;
    throw new Failure("BAD_USAGE", `This route has no field "${field}", so nothing was done. ${advice}`);
  }
  return body;
}

function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const fields = badFields(result.error, value);
  const tooLarge = fields.some(({ kind }) => kind === "longest" || kind === "most");
  throw new Failure(tooLarge ? "TOO_LARGE" : "BAD_USAGE", describeBadFields(fields, "The request"), {
    details: { fields },
  });
}

const KEY = z.string().min(1).max(200).optional().describe("Makes the request safe to repeat.");
const KEYED = z.looseObject({ key: KEY });

export const WORDS = z.string().regex(NOT_BLANK);
export const REPO = z
  .string()
  .trim()
  .regex(FULL_PATH)
  .overwrite((path) => expandHome(path))
  .describe(
    'A full path in the repository, or one that starts with "~/". The nearest steadyhand.json above it counts.',
  );
