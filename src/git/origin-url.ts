// The address of a repository's `origin`: as a clone has it, as it may be stored, and what tells two apart.

import { posix, resolve } from "node:path";
import { type Git, line } from "./git.ts";

const WITH_SCHEME = /^([a-z][a-z0-9+.-]*):\/\/(?:([^/]*)@)?([^/]*)(.*)$/i;
/** `git@example.com:team/project.git` */
const LIKE_SCP = /^(?:[^/@]+@)?([^/:]+):(.*)$/;

/** Where the clone at `root` pushes to. A relative path is made whole. Null if it has no `origin`. */
export async function originUrl(clone: Git, root: string): Promise<string | null> {
  const url = line(await clone(["remote", "get-url", "--push", "origin"], { allow: [2, 128] }));
  if (!url) return null;
  return WITH_SCHEME.test(url) || LIKE_SCP.test(url) ? url : resolve(root, url);
}

/** Over HTTP even the user's name may be a token. Over SSH it is part of the address. */
export function withoutSecrets(url: string): string {
  const [, scheme, user, host, path = ""] = WITH_SCHEME.exec(url) ?? [];
  if (!scheme) return url;
  const name = /ssh/i.test(scheme) && user ? `${user.split(":")[0]}@` : "";
  return `${scheme}://${name}${host}${path.replace(/\?.*/, "")}`;
}

/** The same whether a clone goes there by SSH or by HTTPS. */
export function identityOf(url: string): string {
  const [host = "", path = url] = (WITH_SCHEME.exec(withoutSecrets(url)) ?? LIKE_SCP.exec(url))?.slice(-2) ?? [];
  const place = posix.normalize(`/${path}`).replace(/(\/?\.git)?\/*$/, "");
  return `${host.replace(/:\d*$/, "").toLowerCase()}:${place}`;
}
