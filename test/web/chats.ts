// One server for all the tests of a file, each with chats and a browser profile of its own.

import { fileURLToPath } from "node:url";
import { afterAll, beforeAll } from "vitest";
import { serve, withChatAgents } from "../support/serve.ts";
import { world } from "../support/world.ts";
import { button, field, profile } from "./browser.ts";

/** Beside `chat` and `plain` it has the agent `resumes`, which cannot be steered. */
export function sharedWorkspace(options = {}) {
  const ends = [];
  const shared = {
    tab: async (path, more) => (await profile(shared.server, more)).tab(path),
    async chat(agent = "chat") {
      const { id } = (await shared.server.post("/sessions", { agent, repo: shared.w.repo })).json;
      const path = `/sessions/${id}`;
      return {
        id,
        path,
        open: (more) => shared.tab(`/chat/${id}`, more),
        send: (text, more) => shared.server.post(`${path}/turns`, { text, ...more }),
        idle: () => shared.server.when(path, ({ activeTurnId }) => activeTurnId === null),
        prompts: () =>
          shared.w
            .lines("prompts.jsonl")
            .map((line) => JSON.parse(line))
            .filter(({ env }) => env.STEADYHAND_SESSION === id),
      };
    },
    /** Starts a plan of one goal. */
    async plan(title) {
      const brief = `# ${title}\n\n## Goal: ${title}\n\n- It exists. Check: \`test -f hello.txt\`\n`;
      const { id } = (await shared.server.post("/plans", { repo: shared.w.repo, brief })).json;
      await shared.server.post(`/plans/${id}/accept`, {});
      return id;
    },
    async restart() {
      await shared.server.stop("SIGKILL");
      shared.server = await serve(shared.w, { port: shared.server.port });
    },
  };
  beforeAll(async () => {
    const w = world({ ...options, finished: (end) => ends.push(end) });
    const args = [fileURLToPath(new URL("../support/chat-agent.mjs", import.meta.url)), w.control, "resumes"];
    withChatAgents(w, { agents: { resumes: { command: process.execPath, args }, ...options.agents?.(w) } });
    Object.assign(shared, { w, server: await serve(w) });
  });
  afterAll(() => Promise.all(ends.map((end) => end())));
  return shared;
}

export const box = (page) => field(page, "Message");
export const adjustment = (page) => field(page, "What should it do differently?");

export async function adjust(page, text) {
  await button(page, "Adjust").click();
  await adjustment(page).fill(text);
  await button(page, "Tell it").click();
}

/** The transcript's rows, each on one line. */
export async function rows(page) {
  return (await page.locator(".line").allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
}
