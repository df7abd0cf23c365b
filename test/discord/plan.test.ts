import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL, until, world } from "../support/world.ts";
import { BOT, BOT_ROLE, CHANNEL, ROOM, STRANGER, USER } from "./server.ts";
import { asksFirst, discordWorld, EDIT, POST, pings, repeats, saying } from "./support.ts";

const TWO_GOALS = ["a", "b"]
  .map((name) => `## Goal: Write ${name}\n\nAfter: none\n\n- It exists. Check: \`test -f ${name}\`\n`)
  .join("\n");

test("a plan goes from a mention through a question and its answer to done, with a SIGKILL and a 429 on the way", async () => {
  const { d, w, start } = await discordWorld({
    owner: asksFirst,
    planner: (t) =>
      t.propose([
        { title: "Greet", objective: "Say hello.", criteria: [{ text: "It exists.", check: "test -f hello.txt" }] },
      ]),
  });
  const first = await start();
  d.trap(POST, { ...saying("Draft"), rateLimit: 1 });
  d.write(CHANNEL, `<@${BOT}> Add a greeting`);
  const draft = await d.sees("`test -f hello.txt`");
  const thread = draft.channel_id;
  expect(d.threads()).toMatchObject([{ id: thread, parent_id: CHANNEL, name: "Add a greeting" }]);
  expect(w.turns("owner")).toEqual([]);

  // Discord takes the question, and serve dies before it hears so. By its return, the nonce is forgotten.
  d.trap(POST, { ...saying("Question"), after: () => first.stop("SIGKILL") });
  await d.press(draft, "Accept");
  expect((await first.result).signal).toBe("SIGKILL");
  d.forgetNonces();
  d.write(thread, "Say ahoy.");

  const second = await start();
  await d.sees("steadyhand merge add-a-greeting", thread);
  await d.sees("**done**", thread);
  await d.sees("`add-a-greeting`: done", CHANNEL);
  expect(w.git("show", "steadyhand/add-a-greeting:hello.txt")).toBe("x");
  expect(w.turns("owner")[1].prompt).toContain("Say ahoy.");
  expect(d.matching("Question")).toMatchObject([{ content: expect.stringContaining("Which greeting?") }]);
  expect(d.matching("Reviewer · G1")).toMatchObject([{ content: expect.stringContaining("approve: Good.") }]);
  expect(pings(d)).toEqual([USER]);
  expect(draft.components).toEqual([]);
  expect(d.invalid().map(({ status }) => status)).toEqual([429]);

  const before = d.said().length;
  expect((await second.stop()).code).toBe(0);
  await start();
  await w.cli("steer", "note", "Back again.");
  await d.sees("Back again.", thread);
  expect(d.said()).toHaveLength(before + 1);
  expect(repeats(d)).toEqual([]);
  expect(d.said().filter(({ pinned }) => pinned)).toHaveLength(1);
  expect((await w.kinds()).filter((kind) => /^(question|message)/.test(kind))).toEqual([
    "question.asked",
    "question.answered",
  ]);
});

test("a plan that `run` made has a thread, where each role speaks under its name and pings nobody", async () => {
  const { d, w, start } = await discordWorld({
    roles: { arbiter: "c" },
    limits: { rounds: 1 },
    owner: async (t) => {
      t.write("hello.txt");
      await t.say("Let me look.");
      await t.update({ sessionUpdate: "tool_call", toolCallId: "1", title: "ls" });
      await t.say("Hello @everyone, <@100000000000000006> and <@&100000000000000005>.");
    },
    reviewer: (t) => t.revise("It is too plain, @here."),
    arbiter: (t) => t.rule("proceed", "Plain will do."),
  });
  writeFileSync(join(w.home, "persona.json"), '{ "name": "Jeeves" }');
  expect((await w.run()).code).toBe(0);
  await start();
  const { channel_id: thread } = await d.sees("steadyhand merge greet");

  expect(
    d
      .said(thread)
      .map(({ content }) => content)
      .filter((text) => /^\*\*Jeeves · [A-Z][a-z]/.test(text)),
  ).toEqual([
    `**Jeeves · Owner · G1**\nHello @everyone, <@${USER}> and <@&${BOT_ROLE}>.`,
    "**Jeeves · Reviewer · G1**\nThe reviewer says revise: Not yet.\n- It is too plain, @here.",
    "**Jeeves · Arbiter · G1**\nThe arbiter rules proceed: Plain will do.",
  ]);
  expect(d.said().filter(({ content }) => !content.startsWith("**Jeeves"))).toEqual([]);
  expect(pings(d)).toEqual([]);
  expect(d.invalid()).toEqual([]);
});

test("a room has its repository's plans and its own roles, and takes an attached brief", async () => {
  const { d, w, configure, start } = await discordWorld();
  const other = world();
  configure({ rooms: [{ channel: ROOM, repo: other.repo, roles: { owner: "d", reviewer: null } }] });
  d.write(ROOM, `<@${BOT}> Written before the bot's first visit`);
  await start();
  await d.sees("Plans", ROOM);
  const brief = { name: "brief.md", text: `\ufeff${ONE_GOAL.replaceAll("\n", "\r\n")}` };
  d.write(ROOM, `<@&${BOT_ROLE}> Keep it short.`, { files: [brief, { name: "shot.png", text: "PNG" }] });
  const draft = await d.sees("Draft");
  await d.sees("left out: shot.png", ROOM);
  d.write(draft.channel_id, "Looks good");
  await d.sees("steadyhand merge greet");
  expect(w.turns()).toMatchObject([{ role: "owner", agent: "d", prompt: expect.stringContaining("Keep it short.") }]);
  expect(other.git("show", "steadyhand/greet:hello.txt")).toBe("x");

  await w.start(["plan", "-"], { input: ONE_GOAL.replace("Greet", "There"), cwd: other.repo }).result;
  await w.start(["plan", "-"], { input: ONE_GOAL.replace("Greet", "Here") }).result;
  await until(() => d.threads().length === 3);
  expect(Object.fromEntries(d.threads().map(({ name, parent_id }) => [name, parent_id]))).toEqual({
    Greet: ROOM,
    There: ROOM,
    Here: CHANNEL,
  });

  d.write(ROOM, `<@${BOT}>`);
  await d.sees("Mention me with what you want done", ROOM);
  d.write(ROOM, `<@${BOT}>`, { files: [{ name: "empty.md", text: "\n" }] });
  await d.sees("empty.md: the brief is empty", ROOM);
});

test("a reply goes to the question that it replies to, or else to the goal that it names", async () => {
  const { d, w, start } = await discordWorld({
    owner: async (t) => {
      if (t.n === 1) return t.report("blocked", `What goes in ${t.goal}?`);
      await t.gate(t.goal);
      t.write(t.goal === "G1" ? "a" : "b");
    },
  });
  await start();
  await w.run(`# Two\n\n${TWO_GOALS}`);
  const [one, two] = [await d.sees("Question · G1"), await d.sees("Question · G2")];
  const thread = one.channel_id;

  d.write(thread, "Anything.");
  await d.sees("Several questions are open");
  d.write(thread, "Bees.", { replyTo: two });
  await w.reached("G2");
  d.write(thread, "Not for G1.", { replyTo: two });
  await d.sees("What you replied to is settled");
  d.write(thread, "g2: Many bees.");
  d.write(thread, "Ants.");
  await w.reached("G1");
  d.write(thread, "Hurry.");
  await d.sees("G1, G2 are under way");

  const heard = (await w.log()).filter(({ kind }) => kind === "question.answered" || kind === "message.sent");
  expect(heard.map(({ goal, data }) => [goal, data.answer ?? `say ${data.text}`])).toEqual([
    ["G2", "Bees."],
    ["G2", "say Many bees."],
    ["G1", "Ants."],
  ]);
  expect(pings(d)).toEqual([USER, USER]);
});

test("a yes that was written before a question was posted does not accept its work", async () => {
  const { d, w, start } = await discordWorld({ roles: { reviewer: null } });
  const api = await start();
  await w.start(["plan", "-"], { input: "# Judge\n\n## Goal: Greet\n\n- It is polite.\n" }).result;
  const { channel_id: thread } = await d.sees("Draft");
  await api.stop();
  d.write(thread, "yes");
  expect((await w.cli("accept")).code).toBe(3);
  await start();
  await d.sees("Do you accept the work?");
  expect(await w.kinds()).not.toContain("question.answered");
  expect((await w.status()).goals[0].messages).toMatchObject([{ text: "yes" }]);
});

test("slash commands show, pause, resume and cancel, and only the listed users can do anything", async () => {
  const { d, w, configure, start } = await discordWorld({ owner: (t) => t.gate("working") });
  const api = await start();
  d.write(CHANNEL, `<@${BOT}> # Stranger\n\n## Goal: No`, { user: STRANGER });
  d.write(CHANNEL, `<@${BOT}> # Bot\n\n## Goal: No`, { bot: true });
  d.write(CHANNEL, "# No mention\n\n## Goal: No");
  d.write(CHANNEL, `<@${BOT}> ${ONE_GOAL}`);
  const old = structuredClone(await d.sees("Draft"));
  const thread = old.channel_id;
  expect(await d.press(old, "Accept", STRANGER)).toContain('not in "discord.users"');
  d.write(thread, "yes", { user: STRANGER });
  await api.request("PUT", "/plans/greet/draft", { text: ONE_GOAL.replace("hello.txt", "other.txt") });
  const draft = await d.sees("other.txt");
  expect(await d.press(old, "Accept")).toContain("nothing was done");
  expect((await api.get("/plans")).items).toMatchObject([{ id: "greet", status: "draft" }]);

  await d.press(draft, "Accept");
  await w.reached("working");
  expect(await d.slash(thread, "status")).toContain("G1 Write the greeting: working");
  expect(await d.slash(CHANNEL, "status")).toContain(`<#${thread}> \`greet\`: running`);
  expect(await d.slash(CHANNEL, "status", { plan: "gre" })).toContain("G1 Write the greeting: working");
  expect(await d.slash(CHANNEL, "usage")).toContain("- d: not tried yet");
  expect(await d.slash(thread, "cancel", { user: STRANGER })).toContain("nothing was done");
  expect(await d.slash(CHANNEL, "pause", { plan: "nope" })).toContain('There is no plan named "nope"');
  expect(await d.slash(CHANNEL, "pause")).toContain("**paused**");
  await d.slash(thread, "resume");
  await until(() => w.turns("owner").length === 2);

  configure({ users: [] });
  await until(() => d.line.identified() === 2);
  expect(await d.slash(thread, "cancel")).toContain("nothing was done");
  configure();
  await until(() => d.line.identified() === 3);
  expect(await d.slash(ROOM, "cancel", { plan: "greet" })).toContain("**cancelled**");
  expect((await w.kinds()).filter((kind) => kind.startsWith("plan."))).toEqual(
    ["created", "edited", "accepted", "paused", "resumed", "cancelled"].map((kind) => `plan.${kind}`),
  );
});

test("a progress edit that is still on its way when the turn ends touches no final text, which is sent once", async () => {
  const { d, w, start } = await discordWorld({
    owner: async (t) => {
      await t.gate("begun");
      await t.say("Thinking aloud");
      await t.gate("thought");
      await t.say(`\n\`\`\`js\n${Array.from({ length: 300 }, (_, n) => `line(${n}); // 😀`).join("\n")}\n\`\`\``);
      t.write("hello.txt");
    },
    reviewer: async (t) => {
      await t.approve();
      await t.say("A long story. ".repeat(2000));
    },
  });
  await start();
  const run = w.startRun();
  const progress = await d.sees("(`greet`)");
  const thread = progress.channel_id;
  d.trap(EDIT, {
    ...saying("Thinking aloud"),
    before: () => {
      w.open("thought");
      return d.sees("steadyhand merge greet");
    },
  });
  w.open("begun");
  await run.result;
  await until(() => progress.content.includes("**done**"));

  const chunks = d
    .said(thread)
    .map(({ content }) => content)
    .filter((text) => text.includes("line("));
  expect(chunks).toHaveLength(3);
  for (const chunk of chunks) expect(chunk).toMatch(/^(\*\*.*\nThinking aloud\n)?```js\n[^`]+\n```$/);
  expect(chunks.join("\n").match(/^line\(\d+\); \/\/ 😀$/gm)).toEqual(
    Array.from({ length: 300 }, (_, n) => `line(${n}); // 😀`),
  );
  expect(d.matching("A long story.")).toHaveLength(1);
  expect(d.fileOf(d.matching("A long story.")[0])).toContain("A long story. ".repeat(2000).trim());
  expect(d.said(thread).filter(({ edits }) => edits.length > 0)).toEqual([progress]);
  const gaps = progress.edits.slice(1).map((at, index) => at - progress.edits[index]);
  expect(Math.min(...gaps)).toBeGreaterThan(4900);
  expect(d.invalid()).toEqual([]);
});

test("a reply answers the planner's question, and one to its draft asks it for another", async () => {
  const { d, w, start } = await discordWorld({
    limits: { failures: 1 },
    planner: (t) => t.n > 1 && t.propose([{ title: `Try ${t.n}`, objective: "", criteria: [{ text: "It is so." }] }]),
  });
  await start();
  d.write(CHANNEL, `<@${BOT}> Do something`);
  const { channel_id: thread } = await d.sees("The planner cannot go on");
  d.write(thread, "Propose one goal.");
  const first = await d.sees("**G1 Try 2**");
  d.write(thread, "Make it shorter.");
  const second = await d.sees("**G1 Try 3**");
  expect(w.turns("planner")[2].prompt).toContain("Make it shorter.");
  await until(() => first.components.length === 0);
  expect(await d.press(second, "Cancel")).toContain("**cancelled**");
});
