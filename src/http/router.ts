// Defines a route once: its schemas check the request, type its handler, and describe it in OpenAPI.

import type { OpenAPIHono, RouteConfig } from "@hono/zod-openapi";
import type { Context as HttpContext } from "hono";
import * as z from "zod";
import { Failure } from "../core/errors.ts";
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
}

type Params<Path> = Path extends `${string}:${infer Name}/${infer Rest}`
  ? Record<Name, string> & Params<Rest>
  : Path extends `${string}:${infer Name}`
    ? Record<Name, string>
    : unknown;

export type Route = <Path extends string, Body = undefined, Query = undefined>(
  signature: Path,
  spec: Spec<Body, Query>,
  handle: (request: Params<Path> & { body: Body; query: Query; http: HttpContext }) => Promise<object>,
) => void;

/** A signature is a method and a path below /api, as in "GET /plans/:id". */
export function router(app: OpenAPIHono): Route {
  return (signature, spec, handle) => {
    const [method = "", path = ""] = signature.replace(" ", " /api").split(" ");
    app.openAPIRegistry.registerPath(describe(method, path, spec));
    app.on(method, path, async (http) => {
      const body = spec.body && bodyOf(spec.body, await jsonOf(http), spec.misplaced);
      const query = spec.query && parse(spec.query, http.req.query(), "query");
      const answer = await handle({ ...http.req.param(), body, query, http } as Parameters<typeof handle>[0]);
      return answer instanceof Response ? answer : http.json(answer, spec.status ?? 200);
    });
  };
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
  const body = parse(schema, sent, "body");
  for (const [field, advice] of Object.entries(misplaced?.(body) ?? {})) {
    if ((Object(sent)[field] ?? false) === false) continue;
    throw new Failure("BAD_USAGE", `This route has no field "${field}", so nothing was done. ${advice}`);
  }
  return body;
}

function parse<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const tooLarge = result.error.issues.some((issue) => issue.code === "too_big" && /string|array/.test(issue.origin));
  throw new Failure(
    tooLarge ? "TOO_LARGE" : "BAD_USAGE",
    `The request's ${what} is not valid:\n${z.prettifyError(result.error)}`,
  );
}

export const WORDS = z.string().regex(/\S/, "Must not be blank");
export const KEY = z.string().min(1).max(200).optional().describe("Makes the request safe to repeat.");
