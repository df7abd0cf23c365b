// Each preset against its real program.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { openSession, type SessionOptions } from "../../src/agents/session.ts";
import type { AgentConfig } from "../../src/config/schema.ts";
import { open, processesOf, SYSTEM_PROMPT, sessionOptions, turn } from "../agents/support.ts";
import { INPUT_TOKENS, OUTPUT_TOKENS } from "./model/dialect.ts";
import { inOrder, type Step, usageLimit, VENDORS, type Vendor } from "./model/script.ts";
import { type ModelServer, startModel } from "./model/server.ts";
import { realAgent } from "./programs.ts";

const TOOLS = {
  command: process.execPath,
  args: [join(import.meta.dirname, "tools-server.mjs")],
  env: { STEADYHAND_SESSION: "S1" },
};

/** For each, a model that is not its default, and the name under which it asks for it. */
const FACTS = {
  claude: { model: "haiku", asksFor: /haiku/, mode: process.getuid?.() === 0 ? "acceptEdits" : "bypassPermissions" },
  codex: { model: "gpt-6.1-sol", asksFor: /^gpt-6.1-sol$/, mode: "agent-full-access" },
  opencode: { model: "anthropic/claude-haiku-4-5", asksFor: /haiku/, mode: "build" },
  gemini: { model: "gemini-3.8-flash", asksFor: /^gemini-3.8-flash$/, mode: "yolo" },
};

function optionsFor(vendor: Vendor, model: ModelServer, config: AgentConfig = {}): SessionOptions {
  return sessionOptions({ ...realAgent(vendor, model), ...config }, { tools: TOOLS });
}

describe.each(VENDORS)("%s", (vendor) => {
  test("works unattended, and resumes with its history, model, mode and system prompt", async () => {
    const { model: chosen, asksFor, mode } = FACTS[vendor];
    const model = await startModel(
      inOrder(
        { write: "lamp.txt", content: "lit\n" },
        { shell: "tr a-z A-Z < lamp.txt" },
        { tool: "report", input: { summary: "dusk" } },
        { say: "The lamp is lit." },
      ),
    );
    const options = optionsFor(vendor, model, { model: chosen });
    const session = await open(options);
    const first = await turn(session, "Light the lamp.");

    expect(first.outcome).toEqual({ kind: "ended" });
    expect(readFileSync(join(options.cwd, "lamp.txt"), "utf8")).toBe("lit\n");
    expect(first.events.filter(({ kind }) => kind === "tool")).toHaveLength(3);
    expect(first.all("tool")).toContain("tr a-z A-Z");
    expect(first.all("output")).toMatch(/LIT.*Recorded dusk for S1/s);
    expect(first.all("text")).toBe("The lamp is lit.");
    expect(first.usage.tokens).toBe(vendor === "opencode" ? null : 4 * (INPUT_TOKENS + OUTPUT_TOKENS));
    expect(await session.close()).toBe(true);

    model.script = inOrder({ say: "Still lit." });
    const resumed = await open({ ...options, resume: session.id, costSoFar: first.usage.cost ?? 0 });
    const second = await turn(resumed, "Is it lit?");

    expect([session.mode, resumed.mode, resumed.resumed]).toEqual([mode, mode, true]);
    expect(second.events).toEqual([{ kind: "text", text: "Still lit." }]);
    if (vendor === "claude" || vendor === "opencode") {
      expect(second.usage.cost).toBeGreaterThan(0);
      expect(second.usage.cost).toBeLessThan(Number(first.usage.cost) / 2);
    }
    expect(model.requests.at(-1)?.body).toContain("The lamp is lit.");
    for (const request of model.requests) {
      expect(request.model).toMatch(asksFor);
      expect(request.body).toContain(SYSTEM_PROMPT);
    }
  });

  test("starts afresh from an unknown session, and leaves no command running when interrupted", async () => {
    const model = await startModel(inOrder({ shell: "touch started; sleep 600" }));
    const options = { ...optionsFor(vendor, model), resume: "00000000-0000-4000-8000-000000000000" };
    const session = await open(options);
    const stop = new AbortController();
    const running = turn(session, "Wait.", { signal: stop.signal });
    await vi.waitUntil(() => existsSync(join(options.cwd, "started")), { timeout: 60_000 });
    stop.abort();

    expect((await running).outcome).toEqual({ kind: "interrupted" });
    expect([session.resumed, session.alive]).toEqual([false, false]);
    expect(processesOf(options)).toEqual([]);
  });
});

// OpenCode tries a 500 again for a minute. Its signals are tested in keeping-going.test.ts.
test.each(["claude", "codex", "gemini"] as const)("%s's failures are told apart, and it recovers", async (vendor) => {
  const model = await startModel(inOrder());
  const session = await open(optionsFor(vendor, model));
  const outcomeOf = async (step: Step): Promise<unknown> => {
    model.script = () => step;
    return (await turn(session, "Go on.")).outcome;
  };

  expect(await outcomeOf({ status: 500 })).toMatchObject({ kind: "failed", reason: "overloaded" });
  expect(await outcomeOf({ status: 401 })).toMatchObject({ kind: "failed", reason: "signed_out" });
  expect(await outcomeOf({ say: "Error 429: usage limit reached." })).toEqual({ kind: "ended" });
  const inAnHour = Math.floor(Date.now() / 1000) + 3600;
  expect(await outcomeOf(usageLimit(vendor, inAnHour))).toMatchObject({ kind: "failed", reason: "limited" });
});

test.each(["claude", "codex"] as const)("%s takes a message in the middle of a turn", async (vendor) => {
  const model = await startModel(inOrder());
  const session = await open(optionsFor(vendor, model));
  let steered: Promise<boolean> | undefined;
  model.script = async () => {
    steered ??= session.steer("Use the blue lamp.");
    await steered;
    return { say: "Very well." };
  };

  expect((await turn(session, "Light the lamp.")).outcome).toEqual({ kind: "ended" });
  expect(await steered).toBe(true);
  expect(model.requests.at(-1)?.body).toContain("Use the blue lamp.");
});

test.each(["claude", "gemini"] as const)("%s with no login is signed out", async (vendor) => {
  const model = await startModel(inOrder());
  const config = realAgent(vendor, model);
  const env = Object.fromEntries(Object.entries(config.env ?? {}).filter(([name]) => !name.endsWith("_API_KEY")));
  const opened = await openSession(sessionOptions({ ...config, env }, { tools: TOOLS }));
  const { outcome } = "outcome" in opened ? opened : await turn(opened.session, "Hello.");

  expect(outcome).toMatchObject({ reason: "signed_out", message: expect.stringContaining("Sign in with") });
});
