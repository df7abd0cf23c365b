// A world that has something on every page: a plan under way with a question, a finished one, a draft and a chat.

import { serve, withChatAgents } from "../support/serve.ts";
import { world } from "../support/world.ts";
import { PNG } from "./browser.ts";

const LIMITS = `# Rate limits for the public API

Check: \`node --check limit.js\`

## Goal: Add a token bucket

Each key gets a bucket that refills at a steady rate, so that a **short burst** is allowed and a flood is not.

- A burst passes, and a flood is refused. Check: \`node --test\`
- The bucket never holds more than its size.

## Goal: Answer 429 with Retry-After

After: G1

- A refused request says when to come back. Check: \`grep -q Retry-After server.js\`

## Goal: Read limits from the config

After: G1

- Each route can have its own limit. Check: \`test -f limits.json\`

## Goal: Document the limits

After: G2, G3

- The guide shows the headers. Check: \`test -s docs/limits.md\`
`;

async function owner(t) {
  const tool = (title, text) =>
    t.update({
      sessionUpdate: "tool_call",
      toolCallId: title,
      title,
      status: "completed",
      content: [{ type: "content", content: { type: "text", text } }],
    });
  if (process.env.STEADYHAND_PLAN.startsWith("fix")) return t.write("dates.js");
  if (t.goal === "G3")
    return t.report("blocked", "Should a route with no limit of its own be unlimited, or use the default?");
  if (t.goal === "G2") {
    await t.update({
      sessionUpdate: "agent_thought_chunk",
      content: { type: "text", text: "Where are requests refused?" },
    });
    await t.say("I'll start from the place where a request is refused today.");
    await tool("grep -rn allow( .", "limit.js:3:export function allow(bucket, now) {");
    await tool("cat limit.js", t.read("limit.js"));
    await t.say(
      "The bucket knows how many tokens are missing, so the wait can be **computed** and need not be guessed:\n\n" +
        '```js\nconst wait = Math.ceil((1 - bucket.tokens) / RATE);\nresponse.setHeader("Retry-After", wait);\n```\n\n' +
        "| Case | Header |\n| --- | --- |\n| Empty bucket | `Retry-After: 1` |\n| Tokens left | none |\n\n" +
        "- [x] Find the refusal\n- [ ] Add the header",
    );
    return t.gate("header");
  }
  const refill = "bucket.tokens + (now - bucket.at) * RATE";
  const tokens = t.prompt.includes("without bound") ? `Math.min(SIZE, ${refill})` : refill;
  const least = t.read("limit.js").includes("SIZE") ? 1 : 0; // its first try lets one request too many through
  t.write(
    "limit.js",
    `const SIZE = 20;\nconst RATE = 5;\nexports.allow = (bucket, now) => {\n  bucket.tokens = ${tokens};\n  bucket.at = now;\n  if (bucket.tokens < ${least}) return false;\n  bucket.tokens -= 1;\n  return true;\n};\n`,
  );
  const tests = [
    'const assert = require("node:assert");',
    'const test = require("node:test");',
    'const { allow } = require("../limit.js");',
    'test("a burst passes", () => assert(allow({ tokens: 20, at: 0 }, 0)));',
    'test("a flood is refused", () => assert.strictEqual(allow({ tokens: 0, at: 0 }, 0), false));',
  ];
  t.write("test/limit.test.js", `${tests.join("\n")}\n`);
  await t.say("The bucket is in place.");
  const summary = least
    ? "Each key has a bucket of 20 tokens, which refills at 5 a second."
    : "All finished, and every test passes.";
  await t.call("report", { status: "done", summary, commitMessage: "Limit each key with a token bucket" });
}

function reviewer(t) {
  if (process.env.STEADYHAND_PLAN.startsWith("fix")) return t.approve();
  const finding = { path: "limit.js", line: 4, text: "An idle key collects tokens without bound. Cap them at `SIZE`." };
  if (!t.read("limit.js").includes("Math.min"))
    return t.call("review", { verdict: "revise", summary: "The refill has no cap.", findings: [finding] });
  const findings = [{ path: "limit.js", line: 2, text: "The rate is per second, which its name could say." }];
  return t.call("review", {
    verdict: "approve",
    summary: "The cap holds now.",
    findings,
    acceptedChanges: ["test/limit.test.js"],
  });
}

export async function showcase(finished) {
  const files = {
    "limit.js": "exports.allow = () => true;\n",
    "test/limit.test.js": 'console.log("ok 1 - a burst passes");\n',
  };
  const w = withChatAgents(world({ files, owner, reviewer, limits: { probes: 0 }, finished }), { parallel: 3 });
  const server = await serve(w);
  const make = async (brief, accepted) => {
    const { id } = (await server.post("/plans", { repo: w.repo, brief })).json;
    if (accepted) await server.post(`/plans/${id}/accept`, {});
    return id;
  };
  const done = await make(
    "# Fix dates in exports\n\n## Goal: Use ISO dates\n\n- It is there. Check: `test -f dates.js`\n",
    true,
  );
  const draft = await make(
    "# Move the docs\n\n## Goal: Move the pages\n\nKeep the old links working.\n\n- They build. Check: `make docs`\n- No link is broken.\n",
  );
  const plan = await make(LIMITS, true);
  const chat = (await server.post("/sessions", { agent: "chat", repo: w.repo })).json.id;
  const images = [{ mimeType: "image/png", data: PNG.toString("base64") }];
  await server.post(`/sessions/${chat}/turns`, { text: "Why is the build slow?", images });
  await server.when(`/sessions/${chat}`, (session) => session.activeTurnId === null);
  await server.post(`/sessions/${chat}/turns`, { text: "Time it, but ask me first." });
  await server.when(`/sessions/${chat}`, (session) => session.permission);
  await server.when(`/plans/${done}`, ({ status }) => status === "done");
  await server.when(`/plans/${plan}`, ({ questions }) => questions.length > 0);
  await w.reached("header");
  await server.post(`/plans/${plan}/say`, { goal: "G2", text: "Round the wait up.", delivery: "queue" });
  return { server, plan, done, draft, chat };
}
