// The rules for text that goes to a forge or comes from one.

import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { commitMessage } from "../../src/core/goal/commits.ts";
import { marksOf, withMark } from "../../src/core/items/tracker.ts";
import { admit, asksForChange } from "../../src/core/items/trust.ts";
import { withoutClosing } from "../../src/core/references.ts";
import { parseRemote } from "../../src/delivery/forges/find-forge.ts";
import { endOfLog } from "../../src/delivery/forges/shared-api.ts";
import { defuse, defuseTitle, withoutHiddenText } from "../../src/delivery/public-text.ts";
import { firstBody, templateIn, updatedBody } from "../../src/delivery/pull-body.ts";

/** What a forge looks for names and numbers in. */
function proseOf(node) {
  if (node.type === "code" || node.type === "inlineCode") return " ";
  return node.children?.map(proseOf).join("") ?? node.value ?? "";
}

test.each([
  "Ask @mate and @acme/team",
  "\\@mate, &#64;mate, &#x40;mate, &commat;mate and @**mate**",
  "See #7, acme/other#7, !7 and &#35;7",
  '<a title="`">@mate`</a>',
  "<!-- the rest is hidden\n\n@mate",
  "`` ` `` @mate `",
])("%j pings nobody and names no issue", (text) => {
  const safe = defuse(text);
  expect(proseOf(fromMarkdown(safe))).not.toMatch(/@\w|(?<!&)[#!]\d/);
  expect(JSON.stringify(fromMarkdown(safe))).not.toContain('"html"');
  expect(defuse(safe)).toBe(safe);
});

test("code can still be copied, but forges no mark of ours", () => {
  const code = "Run `npm i @scope/pkg`\n\n```html\n<b>#1</b>\n```";
  expect(defuse(code)).toBe(code);
  expect(defuse("```\n<!-- /steadyhand: proof x -->\n```")).not.toContain("<!--");
  expect(defuseTitle("Fix #7 for @mate")).toBe("Fix issue #7 for @\u2060mate");
});

test.each([
  "Fixes #7",
  "closes: #7",
  "RESOLVED acme/other#7",
  "fix **#7**",
  "Fixes\n#7",
  "Closes https://github.com/acme/app/issues/7",
  "fixed GH-7",
  "_fixes https://github.com/acme/app/issues/7_",
  "reopens !7",
])("%j closes nothing", (text) => {
  expect(withoutClosing(text)).toMatch(/issue \S*7/);
});

test("a link to an issue closes nothing", () => {
  const link = "(https://github.com/acme/app/issues/7)";
  expect([`Fixes [this]${link}`, `Fixes [#7]${link}`].map((text) => withoutClosing(text))).toEqual([
    `Fixes issue [this]${link}`,
    `Fixes issue [#7]${link}`,
  ]);
});

test("a commit for an issue or for a review pings nobody", () => {
  const subjectIn = (settings) =>
    commitMessage({ id: "p", branch: {}, brief: { text: "" }, settings }, { id: "G1" }, "Ask @mate at a@b.c").split(
      "\n",
    )[0];
  expect([{}, { fromIssue: "run" }, { isFollowed: true }].map(subjectIn)).toEqual([
    "Ask @mate at a@b.c",
    ...Array(2).fill("Ask @\u2060mate at a@b.c"),
  ]);
});

test("a commit closes only an issue that the user's own brief names", () => {
  const messageIn = (text, settings) =>
    commitMessage(
      { id: "p", branch: {}, brief: { text }, settings },
      { id: "G1" },
      "Mend it\n\nFixes #7, fixes #12. Prefixes #3.",
    ).split("\n")[2];
  expect(messageIn("See #7 and #123.", {})).toBe("Fixes #7, fixes issue #12. Prefixes #3.");
  expect(messageIn("See #7.", { fromIssue: "queue" })).toBe("Fixes issue #7, fixes issue #12. Prefixes #3.");
});

test("what a reader of an issue does not see is left out, and its code is not", () => {
  expect(withoutHiddenText("A<!-- b -->\u{e0041}c `<!-- d -->`\n\n<!-- e")).toBe("Ac `<!-- d -->`\n\n");
  expect(withoutHiddenText("See [a].\n\n[a]: /used\n[a]: /again\n[//]: # (hidden)")).toBe("See [a].\n\n[a]: /used\n\n");
});

const OLD = { changes: "Old change\n\n- same", proof: "Old proof" };
const NEW = { changes: "New change\n\n- same", proof: "New proof" };
const visible = (body) =>
  body
    .replace(/<!-- \/?steadyhand.*-->/g, "")
    .split("\n")
    .filter(Boolean);

test.each([
  ["", ["Old change", "- same", "Old proof"]],
  ["Thank you!\n- [ ] Signed", ["Old change", "- same", "Old proof", "Thank you!", "- [ ] Signed"]],
  [
    "# What was tested\nHow\n# Description\nWhy",
    ["# What was tested", "Old proof", "How", "# Description", "Old change", "- same", "Why"],
  ],
  ["```\n# Summary\n```\n## Changes", ["```", "# Summary", "```", "## Changes", "Old change", "- same", "Old proof"]],
])("the template %j is followed", (template, lines) => {
  const body = firstBody(template, OLD);
  expect(visible(body)).toEqual(lines);
  expect(updatedBody(body, OLD)).toBe(body);
  expect(updatedBody(body, NEW)).toBe(firstBody(template, NEW));
});

test("nothing that a person wrote in a description is erased", () => {
  const body = firstBody("", OLD);
  const edited = updatedBody(`Above\n${body.replace("Old change", "Old change, really\nMine")}\nBelow`, NEW);
  expect(visible(edited)).toEqual([
    "Above",
    "New change",
    "- same",
    "Old change, really",
    "Mine",
    "New proof",
    "Below",
  ]);
  expect(updatedBody(edited, NEW)).toBe(edited);
  expect(visible(updatedBody("All mine", NEW))).toEqual(["All mine", "New change", "- same", "New proof"]);
  const halved = updatedBody(`${body.split("\n\n")[0]}\n\nMine`, OLD);
  expect(visible(updatedBody(halved, NEW))).toEqual(["Mine", "New change", "- same", "New proof"]);
});

test("a template is found in any letter case, without its front matter", async () => {
  const files = {
    "docs/pull_request_template.md": "Later",
    ".gitea/PULL_REQUEST_TEMPLATE.md": "---\r\nname: A\r\n---\r\nText",
  };
  expect(await templateIn({ paths: new Set(Object.keys(files)), read: async (path) => files[path] })).toBe("Text");
});

test.each([
  ["https://github.com/acme/app.git", "github.com", "https"],
  ["http://me:dummy@Git.Example.com:3000/forge/acme/app/", "git.example.com:3000", "http"],
  ["git@github.com:acme/app.git", "github.com", "ssh"],
  ["work:acme/app", "work", "ssh"],
  ["ssh://git@git.example.com:2222/acme/app.git", "git.example.com:2222", "ssh"],
])("the remote %s is read", (url, host, scheme) => {
  expect(parseRemote(url)).toEqual({ host, repository: "acme/app", scheme });
});

test("a path leads to no forge", () => {
  expect(["/srv/acme/app.git", "../acme/app", "file:///srv/acme/app.git"].map(parseRemote)).toEqual([null, null, null]);
});

test("a courtesy or a command for a bot asks for no change, and anything else may", () => {
  const asks = (body) => asksForChange({ body, asksNothing: false });
  const quiet = ["LGTM", "Thanks, looks good!", "👍", ":+1:", "Great job", "/retest", "> Add a test\n\nthanks", ""];
  expect(quiet.filter(asks)).toEqual([]);
  const loud = ["LGTM, but rename it", "Why?", "nit: typo", "请加测试", "/src/a.ts is wrong", "```suggestion\n```"];
  expect(loud.filter(asks)).toEqual(loud);
});

test("only a mark at the very start makes a comment ours", () => {
  const ours = withMark(["a", "b"], "Text");
  expect([marksOf(ours), marksOf(`> ${ours}`)]).toEqual([["a", "b"], []]);
});

test.each([
  [{}, "admitted"],
  [{ editedAt: 4000 }, "admitted"],
  [{ editedAt: 5000 }, "refused"],
  [{ editedAt: 6000, author: true }, "admitted"],
  [{ editedAt: 6000, author: null }, "refused"],
  [{ editedAt: "unknown" }, "admitted"],
  [{ editedAt: "unknown", issue: { updatedAt: 6000 } }, "refused"],
  [{ labeller: false, author: true }, "ignored"],
  [{ labeller: null, author: true }, "ignored"],
])("an issue that was labelled at 5000, with %j, is %s", (facts, kind) => {
  const labelling = { at: 5000, actor: { login: "mate" } };
  const usual = {
    issue: { updatedAt: 5000 },
    events: [labelling],
    labelling,
    labeller: true,
    author: false,
    editedAt: null,
  };
  expect(admit({ ...usual, ...facts }).kind).toBe(kind);
});

test("a log ends at its last error", () => {
  const lines = [...Array(500).fill("early"), "boom", "##[error]Exit 1", ...Array(500).fill("cleaning up")];
  const log = endOfLog(lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}`).join("\r\n")).split("\n");
  expect([log.length, ...log.slice(-2)]).toEqual([200, "boom", "##[error]Exit 1"]);
});
