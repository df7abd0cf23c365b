// What each kind of target gets, and what `notify test` says of it.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { shorten } from "../../src/notify/event.ts";
import { notifyWorld, SECRET, standIn, to, webhook } from "./support.ts";

test("a long question full of mentions fits each service, pings nobody, and carries the assistant's name", async () => {
  const [slack, discord, ntfy] = await Promise.all([webhook(), webhook(), webhook()]);
  const targets = {
    slack: to(slack, "slack"),
    discord: { type: "discord", url: `${discord.url}?thread_id=7` },
    ntfy: { type: "ntfy", url: ntfy.url.replace("//", "//me:p%40ss@") },
    desk: { type: "desktop" },
    log: { type: "command", command: 'cat >> "$CONTROL/events"' },
  };
  const owner = (t) => t.report("blocked", `<!channel> <@U1> @here \\n \u001b[31m& ${"ž😀<".repeat(1500)} Which port?`);
  const w = notifyWorld({ targets }, { owner });
  const desktop = standIn(w, "notify-send");
  writeFileSync(join(w.home, "persona.json"), '{"name": "Žofie"}');
  const [question] = (await w.run()).json.questions;
  const end = (command) => `What should the agents do?\n\n${command}`;

  const [{ text, ...slackRest }] = slack.taken();
  expect(text).toMatch(/^\*Žofie: Greet needs you\*\n\n.*&lt;!channel&gt; &lt;@U1&gt; @\u200bhere/s);
  expect([/[<>]/.test(text), text.length <= 4000, text.endsWith(end(`\`${question.command}\``))]).toEqual([
    false,
    true,
    true,
  ]);
  expect(slackRest).toEqual({ link_names: false, unfurl_links: false, unfurl_media: false });

  const [{ content, ...discordRest }] = discord.taken();
  expect([content.length <= 2000, content.length > 1700, content.endsWith(end(`\`${question.command}\``))]).toEqual([
    true,
    true,
    true,
  ]);
  expect(discordRest).toEqual({ allowed_mentions: { parse: [] }, flags: 4 });
  expect(discord.requests[0].url).toBe(`/${SECRET}?thread_id=7&wait=true`);

  const [{ body, headers }] = ntfy.requests;
  expect([Buffer.byteLength(body) < 4096, body.includes("\ufffd"), body.endsWith(end(question.command))]).toEqual([
    true,
    false,
    true,
  ]);
  expect(headers).toMatchObject({
    "x-title": "=?UTF-8?B?xb1vZmllOiBHcmVldCBuZWVkcyB5b3U=?=",
    "x-priority": "high",
    authorization: `Basic ${btoa("me:p@ss")}`,
  });

  expect(desktop()).toEqual([
    ["--app-name=Žofie", "--", "Žofie: Greet needs you", expect.stringContaining("&lt;@U1&gt; @here \\\\n &amp;")],
  ]);
  expect(w.lines("events").map((line) => JSON.parse(line))).toMatchObject([
    { assistant: "Žofie", kind: "question", text: expect.stringContaining(`& ${"ž😀<".repeat(1500)} Which`) },
  ]);
});

test("osascript gets the text as arguments, never as script", async () => {
  const w = notifyWorld({ targets: { desk: { type: "desktop" } }, quiet: "00:00-23:59" });
  const calls = standIn(w, "osascript");
  writeFileSync(join(w.home, "persona.json"), JSON.stringify({ name: '-e "Jo"' }));

  expect(await w.cli("notify", "test")).toMatchObject({ code: 0, stdout: "✓ desk (desktop): sent.\n" });
  const [args] = calls();
  expect(args.slice(-3)).toEqual(["--", '-e "Jo": a test', "Notifications reach you here."]);
  expect(args.slice(0, -3).join()).not.toContain("Jo");
});

test("notify test names each target's cause, and never its address", async () => {
  const [good, gone] = [await webhook(), await webhook(() => 404)];
  const moved = await webhook(() => [301, { location: good.url }]);
  const targets = {
    good: to(good),
    gone: to(gone, "slack"),
    moved: to(moved),
    plain: { type: "ntfy", url: good.url.replace("http:", "https:") },
    unset: { type: "discord", urlEnv: "NO_HOOK" },
    wrong: { type: "discord", urlEnv: "HOOK" },
    desk: { type: "desktop" },
    script: { type: "command", command: "sleep 600 & echo No printer >&2; exit 7" },
  };
  const w = notifyWorld({ targets }, { env: { HOOK: SECRET } });
  const { code, json, stdout, stderr } = await w.cli("notify", "test", "--json");

  expect([code, json.error.code, good.kinds(), w.processes()]).toEqual([1, "NOTIFY_FAILED", ["test"], []]);
  expect(json.targets.map(({ error }) => error)).toEqual([
    null,
    "it answered 404 Not Found",
    "it answered 301 Moved Permanently",
    expect.stringMatching(/^it could not be reached \(E\w+\)$/),
    "NO_HOOK is not set",
    "HOOK holds no address that starts with https:// or http://",
    "neither notify-send nor osascript is on PATH",
    "its command ended with exit code 7",
  ]);
  expect(stdout + stderr).not.toContain("hunter2");
  expect(await w.cli("notify", "test", "script")).toMatchObject({
    code: 1,
    stdout: "✗ script (command): its command ended with exit code 7.\n  No printer\n",
    stderr: expect.stringContaining("[NOTIFY_FAILED]"),
  });
  expect((await w.cli("notify", "test", "god", "--json")).json.error.message).toContain("Name one of: good, gone");
});

test("a webhook and a command that hang are cut off", async () => {
  const targets = { hook: to(await webhook(() => null)), script: { type: "command", command: "sleep 600" } };
  const w = notifyWorld({ targets });
  const { json } = await w.cli("notify", "test", "--json");
  expect(json.targets.map(({ error }) => error)).toEqual(Array(2).fill("it took longer than 15 s"));
  expect(w.processes()).toEqual([]);
});

test.each([
  [{}, "There is no target to notify. Add one to"],
  [{ targets: { a: { type: "slak" } } }, "Make it one of desktop, webhook, slack"],
  [{ targets: { a: { type: "slack" } } }, 'either "url" or "urlEnv"'],
  [{ targets: { a: { type: "slack", url: `hooks.example/${SECRET}` } } }, "starts with https://"],
  [{ targets: { a: { type: "slack", urlEnv: `https://hooks.example/${SECRET}` } } }, "the name of a variable"],
  [{ targets: { a: { type: "slack", urlenv: "A" } } }, 'Did you mean "urlEnv"?'],
  [{ targets: { a: { type: "desktop", command: "x" } } }, 'without "command"'],
  [{ targets: { a: { type: "command" } } }, "a shell command"],
  [{ quiet: "22-7" }, "a span of the day"],
])("a config of %j is refused with its fix", async (notify, fix) => {
  const w = notifyWorld(notify);
  const { code, json } = await w.cli("notify", "test", "--json");
  expect([code, json.error.code]).toEqual([2, "BAD_CONFIG"]);
  expect(json.error.message).toContain(fix);
  expect(json.error.message).not.toContain("hunter2");
});

test("a shortened text fits, keeps its start, and cuts no character in half", () => {
  const texts = fc.string({ unit: "grapheme", maxLength: 300, size: "max" });
  fc.assert(
    fc.property(texts, fc.integer({ min: 20, max: 400 }), (text, most) => {
      const short = shorten(text, most, Buffer.byteLength);
      expect(Buffer.byteLength(short)).toBeLessThanOrEqual(most);
      expect([Buffer.from(short).toString(), [...short][0]]).toEqual([short, [...text][0]]);
    }),
    { seed: 1 },
  );
});
