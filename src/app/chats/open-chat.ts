// Opens a session about a repository.

import { randomBytes } from "node:crypto";
import { notFound } from "../../agents/catalog.ts";
import { openMirror } from "../../git/open-mirror.ts";
import { findRepository, inspectRepository } from "../../git/repository/read.ts";
import type { AlongsideSession, StoredSession } from "../../store/sessions.ts";
import { machineIdOf } from "../../system/shared-store.ts";
import type { Host } from "../../worker/host.ts";
import { rememberRepository } from "../../worker/relocate.ts";
import { requireAgent } from "../agents/agents.ts";
import { settingsFor } from "../plans/create-plan.ts";
import { requireRightTreeInConfig } from "../plans/refuse-full-paths.ts";

/** No plan's id has a full stop, so the two can share folders and tables. */
const PREFIX = "chat.";

export function newSessionId(): string {
  return `${PREFIX}${randomBytes(6).toString("hex")}`;
}

export function isSessionId(id: string): boolean {
  return id.startsWith(PREFIX);
}

export async function openChat(
  host: Host,
  asked: { agent: string; repo: string; mode: string },
  alongside?: AlongsideSession,
): Promise<StoredSession> {
  const { home, env, store } = host;
  const agent = requireAgent(host, asked.agent);
  if (!agent.found && (agent.config.command !== undefined || !agent.preset?.package)) throw notFound(agent);
  const context = { home, env, cwd: asked.repo };
  const found = await findRepository(asked.repo, home);
  const settings = settingsFor(context, found.path);
  const { head: base, author } = await inspectRepository(found.path, settings.folder);
  await requireRightTreeInConfig(context, { repo: found, settings });
  const repo = await rememberRepository(host, found);
  await openMirror(home, repo, "none").adopt(base, `bases/${base}`);
  return store.sessions.create(
    {
      id: newSessionId(),
      mode: asked.mode,
      agent: agent.name,
      ...(store.shared && { place: machineIdOf(home) }),
      repo,
      author,
      base,
      settings,
    },
    alongside,
  );
}
