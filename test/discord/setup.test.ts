import { readdirSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadHomeConfig } from "../../src/config/load.ts";
import { folder } from "../config/folder.ts";
import { serve } from "../support/serve.ts";
import { ONE_GOAL, until } from "../support/world.ts";
import { BOT, CHANNEL, ROOM, TOKEN, USER } from "./server.ts";
import { asksFirst, discordWorld, logs } from "./support.ts";

test.each([
  ["no token", { env: { BUTLER: "" } }, {}, 'there is no token in BUTLER, the variable that "discord.tokenEnv" names'],
  [
    "the token in its name's place",
    { discord: { tokenEnv: TOKEN } },
    {},
    'no token in the variable that "discord.tokenEnv" names',
  ],
  ["a bad token", {}, { token: "another" }, 'refused the token in BUTLER, the variable that "discord.tokenEnv" names'],
  ["a missing intent", {}, { contentIntent: false }, 'Turn on "Message Content Intent"'],
  ["a wrong channel", { discord: { channel: "42" } }, {}, 'channel 42 ("discord.channel") is not a text channel'],
  ["a hidden channel", {}, { denied: new Set(["view"]) }, 'lacks "View Channel"'],
  ["no history", {}, { denied: new Set(["history"]) }, 'lacks "Read Message History"'],
])("%s gives an error that names the setting, and serve goes on", async (_, options, state, words) => {
  const { d, w } = await discordWorld(options);
  Object.assign(d, state);
  const api = await serve(w);
  await logs(api, words);
  expect((await api.request("GET", "/plans")).status).toBe(200);
  const { code, stdout, stderr } = await api.stop();
  expect(code).toBe(0);
  expect(stderr).toContain("[DISCORD_FAILED]");
  expect(stdout + stderr).not.toContain(TOKEN);
});

test("a plan is driven while Discord is down, and its messages wait for that and for a permission", async () => {
  const { d, w } = await discordWorld({ owner: asksFirst });
  const down = d.trap("GET /gateway/bot", { refuse: [503, 0, "Unavailable"], times: Infinity });
  d.denied.add("sendInThreads");
  const api = await serve(w);
  await logs(api, '"discord.apiUrl"');
  await api.post("/plans", { repo: w.repo, brief: ONE_GOAL });
  await api.post("/plans/greet/accept", {});
  await api.when("/plans/greet", ({ status }) => status === "needs_you");
  down.left = 0;
  await until(() => d.requests.some(({ status }) => status === 403));
  await logs(api, 'lacks "Send Messages in Threads"');
  d.denied.clear();
  await d.sees("Which greeting?");
});

test("a room that is no repository says so, in the log and to whoever mentions the bot there", async () => {
  const { d, start } = await discordWorld({ discord: { rooms: [{ channel: ROOM, repo: "~/missing" }] } });
  await logs(await start(), '~/missing is not a git repository. Correct "repo"');
  await d.sees("Plans", ROOM);
  d.write(ROOM, `<@${BOT}> Do it`);
  await d.sees('"discord.rooms"', ROOM);
});

test.each(["run", "serve"])(
  "under %s, no agent, check or setup gets the token, and one that finds it cannot print it",
  async (host) => {
    const { d, w, start } = await discordWorld({
      env: { HEADER: `Bot ${TOKEN}` },
      files: { "steadyhand.json": { setup: "env >> $CONTROL/seen", checks: ["env >> $CONTROL/seen"] } },
      owner: async (t) => {
        t.write("hello.txt");
        await t.say(`I found ${t.read(`${process.env.HOME}/.profile`)}`);
        await t.report("done", t.read(`${process.env.HOME}/.profile`));
      },
    });
    writeFileSync(join(w.env.HOME, ".profile"), `export BUTLER=${TOKEN}`);
    if (host === "run") await w.run();
    const api = await start();
    if (host === "serve") {
      await api.post("/plans", { repo: w.repo, brief: ONE_GOAL });
      await api.post("/plans/greet/accept", {});
    }
    await d.sees("steadyhand merge greet");
    await d.sees("I found export BUTLER=[secret]");
    const { stdout, stderr } = await api.stop();

    expect(w.lines("seen").filter((line) => line.startsWith("STEADYHAND_SLOT=")).length).toBeGreaterThan(1);
    const files = [w.control, w.home].flatMap((root) =>
      readdirSync(root, { recursive: true }).map((name) => join(root, name)),
    );
    const holding = files.filter(
      (path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(TOKEN),
    );
    expect(holding).toEqual([]);
    expect(stdout + stderr + JSON.stringify(d.messages)).not.toContain(TOKEN);
  },
);

test.each([
  [[{ channel: ROOM, repository: "/a" }], '"repository" is not a known key. Did you mean "repo"?'],
  [[{ channel: ROOM, repo: "shop" }], '"discord.rooms[0].repo" has no valid value. Make it the whole path'],
  [[{ channel: 3, repo: "/a" }], "Make it a Discord id in double quotes"],
  [[{ channel: ROOM, repo: "/a", roles: { owner: "claud" } }], 'the owner "claud" is not a known agent'],
  [["/a", "/b"].map((repo) => ({ channel: ROOM, repo })), `the channel ${ROOM} has two rooms`],
])("the rooms %j are refused", (rooms, words) => {
  const home = folder({ "config.json": JSON.stringify({ discord: { channel: CHANNEL, users: [], rooms } }) });
  expect(() => loadHomeConfig(home)).toThrow(words);
});

test("doctor says whether the bot is connected, and why not", async () => {
  const rooms = [{ channel: ROOM, repo: "~/missing" }];
  const { d, w, configure, start } = await discordWorld({ discord: { users: [], rooms } });
  const doctor = async () => {
    const { json } = await w.start(["doctor", "--json"], { env: { BUTLER: "" } }).result;
    return json.findings.filter(({ check }) => check === "discord");
  };
  expect(await doctor()).toMatchObject([
    { status: "warning", message: "The bot is not connected.", fix: expect.stringContaining("discord.tokenEnv") },
    { status: "warning", message: "Nobody can use the bot." },
    { status: "warning", fix: expect.stringContaining("~/missing is not a git repository") },
  ]);
  expect(d.requests).toEqual([]);

  configure({ users: [USER], rooms: [] });
  d.contentIntent = false;
  const refused = await serve(w);
  await logs(refused, "[DISCORD_FAILED]");
  expect(await doctor()).toMatchObject([{ status: "warning", message: expect.stringContaining("Content Intent") }]);
  await refused.stop();

  d.contentIntent = true;
  const api = await start();
  expect(await doctor()).toMatchObject([{ status: "ok", message: "Connected as steady." }]);
  await api.stop("SIGKILL");
  expect(await doctor()).toMatchObject([{ message: "The bot is not connected." }]);
});

test("a change to a config that is a link is taken up", async () => {
  const { d, w, configure, start } = await discordWorld();
  const [link, target] = [join(w.home, "config.json"), join(w.env.HOME, "dotfile.json")];
  renameSync(link, target);
  symlinkSync(target, link);
  await start();
  configure({ channel: ROOM });
  await d.sees("Plans", ROOM);
});
