// Who may use the API, which can run commands: only a client with the token, and no other site through the browser.

import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { Context, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { Failure } from "../core/errors.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];
const COOKIE_SECONDS = 90 * 24 * 3600;

function same(given: string | undefined, wanted: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return given !== undefined && timingSafeEqual(digest(given), digest(wanted));
}

export class Guard {
  readonly #token: string;
  readonly #hosts: Set<string>;
  readonly #cookie: { name: string; value: string };

  /** `hosts` are the names, beside loopback's, by which the server may be reached. */
  constructor(token: string, hosts: readonly string[]) {
    this.#token = token;
    this.#hosts = new Set([...LOOPBACK, ...hosts.map((host) => host.toLowerCase())]);
    const derive = (purpose: string): string => createHmac("sha256", token).update(purpose).digest("hex");
    // Cookies are not kept apart by port, so servers of two homes need two names.
    this.#cookie = { name: `steadyhand-${derive("name").slice(0, 8)}`, value: derive("cookie") };
  }

  /** A foreign Host is how a site reaches loopback through its own DNS name. A foreign Origin is any other site. */
  readonly checkSite: MiddlewareHandler = (http, next) => {
    const host = (http.req.header("host") ?? "").toLowerCase();
    const name = host.replace(/:\d+$/, "");
    if (!this.#hosts.has(name)) {
      throw new Failure(
        "FORBIDDEN",
        `This server does not answer to "${name}". Start it with --allow-host if that name is yours.`,
      );
    }
    const origin = http.req.header("origin");
    // A tunnel may rewrite Host, so a name that the user allowed is a good origin too.
    const from = origin !== undefined && URL.canParse(origin) ? new URL(origin) : null;
    const allowed = from && !LOOPBACK.includes(from.hostname) && from.port === "" && this.#hosts.has(from.hostname);
    if (origin !== undefined && from?.host !== host && !allowed) {
      throw new Failure("FORBIDDEN", "Requests from other sites are refused.");
    }
    return next();
  };

  readonly checkToken: MiddlewareHandler = (http, next) => {
    const bearer = /^Bearer\s+(\S+)\s*$/i.exec(http.req.header("authorization") ?? "")?.[1];
    const site = http.req.header("sec-fetch-site") ?? "none";
    const byCookie =
      same(getCookie(http, this.#cookie.name), this.#cookie.value) && (site === "same-origin" || site === "none");
    if (same(bearer, this.#token) || byCookie) return next();
    throw new Failure(
      "UNAUTHORIZED",
      "Send `Authorization: Bearer <token>`, with the contents of the file `token` in steadyhand's home.",
    );
  };

  logIn(http: Context, token: string): void {
    if (!same(token.trim(), this.#token))
      throw new Failure("UNAUTHORIZED", "That is not the token in steadyhand's home.");
    const secure = http.req.header("origin")?.startsWith("https:") === true;
    setCookie(http, this.#cookie.name, this.#cookie.value, {
      httpOnly: true,
      sameSite: "Strict",
      path: "/api",
      maxAge: COOKIE_SECONDS,
      secure,
    });
  }
}
