import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseBrief } from "../../src/brief/parse.ts";
import { hasCode } from "../../src/core/errors.ts";

const parse = (text: string) => parseBrief(text, "brief.md");
const goal = (body: string) => parse(`## Goal: One\n\n${body}\n`).goals[0];
const titles = (text: string) => parse(text).goals.map(({ title }) => title);

const SAMPLE = `# Config loader

Anything outside a goal is context for every goal.

Check: \`npm test\`

## Goal: Parse the file

What to do, in *any* Markdown.

- A valid file loads. Check: \`node --test test/parse.test.js\`
- An error names the line.

## Goal: Write the guide

After: none

- The guide exists. Check: \`test -s docs/config.md\`
`;

test("reads a brief into its title, context, checks and goals", () => {
  expect(parse(SAMPLE)).toEqual({
    title: "Config loader",
    context: "Anything outside a goal is context for every goal.",
    checks: ["npm test"],
    goals: [
      {
        title: "Parse the file",
        objective: "What to do, in *any* Markdown.",
        criteria: [
          { text: "A valid file loads.", check: "node --test test/parse.test.js" },
          { text: "An error names the line.", check: null },
        ],
        after: null,
      },
      {
        title: "Write the guide",
        objective: "",
        criteria: [{ text: "The guide exists.", check: "test -s docs/config.md" }],
        after: [],
      },
    ],
  });
});

describe("titles", () => {
  test.each([
    ["---\ntitle: From matter\ntags:\n  - a\n---\n# Heading", "From matter"],
    ['+++\ntitle = "A \\"quoted\\" one"\n+++\nText', 'A "quoted" one'],
    ["---\nauthor: me\n---\n# Heading", "Heading"],
    ["---\n\nA rule is no front matter\n\n---\n", "A rule is no front matter"],
    ["Underlined\n===\n\nText", "Underlined"],
    ["<!-- draft -->\n\n- Fix `a_b`\n- And more", "Fix `a_b`"],
    ["## Goal: The only one", "The only one"],
    ["word ".repeat(40), `${"word ".repeat(14).trim()}…`],
  ])("%j is called %j", (text, title) => {
    expect(parse(text).title).toBe(title);
  });
});

describe("goals", () => {
  test.each([
    "# Goal: Parse",
    "###### task 12: Parse ##",
    "## GOAL #1 : Parse",
    "## **Goal: Parse**",
    "## **Goal 1:** Parse",
    "## **Task**: **Parse**",
    "## 🎯 Goal: Parse <!-- first -->",
    "## 1. Goal: Parse",
    "Goal: Parse\n---",
    "**Goal 1: Parse**",
    "## Goal 2 - Parse",
  ])("%j starts one", (heading) => {
    expect(parse(`${heading}\n- Works.`).goals).toEqual([
      { title: "Parse", objective: "", criteria: [{ text: "Works.", check: null }], after: null },
    ]);
  });

  test.each(["## Goals: many", "## Goalkeeper: saves", "## Our goal: speed", "**Goal:** speed", "Goal: speed"])(
    "%j starts none",
    (line) => expect(titles(line)).toEqual([]),
  );

  test("prose keeps its text and its checks", () => {
    expect(parse("Make it fast.\n\n- Cache it.\n- Check: `make bench`\n- Be brief. Check: `wc a`")).toEqual({
      title: "Make it fast.",
      context: "Make it fast.\n\n- Cache it.\n- Be brief.",
      checks: ["make bench", "wc a"],
      goals: [],
    });
  });

  test("a goal holds deeper headings, and ends at one of its own level", () => {
    const outline = parse("# T\n\nA\n\n## Goal: One\n\n### Detail\n\n- In.\n\n## Notes\n\n- Out.\n\nCheck: `all`");
    expect(outline.goals).toMatchObject([{ objective: "### Detail", criteria: [{ text: "In." }] }]);
    expect(outline).toMatchObject({ context: "A\n\n## Notes\n\n- Out.", checks: ["all"] });
  });

  test.each([
    "```md\n## Goal: Example\n- Check: `no`\nAfter: nothing\n```",
    "~~~~\n```\n## Goal: Example\n```\n~~~~",
    "> ## Goal: Example\n> - Check: `no`",
    "<!--\n## Goal: Example\n\nCheck: `no`\n-->",
    "Write `` Check: `no` `` <!-- Check: `no` --> there.",
    "It passes the type check: `tsc`",
    "Add a health check: `/up` answers 200, and a type-check: none fails.",
  ])("%j is only part of the objective", (example) => {
    expect(parse(`## Goal: One\n\n${example}`).goals).toEqual([
      { title: "One", objective: example, criteria: [], after: null },
    ]);
  });
});

describe("criteria", () => {
  test.each([
    "- [ ] Loads. Check: `a *b* c`",
    "1. [x] Loads. **Check:** `a *b* c`",
    "* Loads. **Check**: `a *b* c`.",
    "+ Loads. **Check: `a *b* c`**",
    "- Loads. _check:_ ``a *b* c``",
    "- Loads. (Check: `a *b* c`)",
    "- Loads. — Check:\u00a0`a *b* c`",
    "- Loads.\nCheck: `a *b*\n  c`",
    "- Loads.\n\n  Check: `a *b* c`",
    "- Loads.\n  - Check: `a *b* c`",
    "- Loads. Check:\n  ```sh\n  a *b* c\n  ```",
    "- Loads. Check:\n```sh\na *b* c\n```",
  ])("%j is one criterion with its check", (item) => {
    expect(goal(item)).toMatchObject({ objective: "", criteria: [{ text: "Loads.", check: "a *b* c" }] });
  });

  test.each(["Check: `a`", "- Check: `a`", "Check:\n\n```\na\n```", "Check: `a`\n---", "### Check:\n```\na\n```"])(
    "%j is a criterion of its own",
    (text) => expect(goal(text)?.criteria).toEqual([{ text: "`a` passes.", check: "a" }]),
  );

  test("a fenced check keeps its lines", () => {
    expect(goal("- Both. Check:\n  ```\n  if a; then\n    b `c`\n  fi\n  ```")?.criteria).toEqual([
      { text: "Both.", check: "if a; then\n  b `c`\nfi" },
    ]);
  });

  test("nested items are part of their criterion", () => {
    expect(goal("- Errors name:\n  - the `file`\n  - the line\n- Wrapped\n  text.")?.criteria).toEqual([
      { text: "Errors name:\n- the `file`\n- the line", check: null },
      { text: "Wrapped text.", check: null },
    ]);
  });

  test("each further check in an item is another criterion", () => {
    expect(goal("- Clean. Check: `a` Check: `b`\n  - Fast. Check: `c`\n  - Check: `d`")?.criteria).toEqual([
      { text: "Clean.\n- Fast.", check: "a" },
      { text: "Clean.", check: "b" },
      { text: "Fast.", check: "c" },
      { text: "Clean.", check: "d" },
    ]);
  });
});

describe("order", () => {
  const EARLIER = "## Task 1: Read, parse and store\n## Task 2: `Docs`\n## Task 7: Ship\n## Task 8: Last\n";

  test("each goal follows the one before", () => {
    expect(parse(EARLIER).goals.map(({ after }) => after)).toEqual([null, null, null, null]);
  });

  test.each([
    ["After: None.", []],
    ["**After:** g1, G3", ["G1", "G3"]],
    ["- **After**: G1 and G2", ["G1", "G2"]],
    ["After: G1 G2", ["G1", "G2"]],
    ["After: G1\nAfter: G2", ["G1", "G2"]],
    ["After: Task 7", ["G3"]],
    ['After: read, parse and store, "Docs", and Ship', ["G1", "G2", "G3"]],
  ])("%j gives %j", (line, after) => {
    expect(parse(EARLIER + line).goals[3]).toEqual({ title: "Last", objective: "", criteria: [], after });
  });

  test.each(["Do it.\nAfter: G1\nCheck: `a`", "Do it.\nCheck: `a`\nAfter: G1", "Do it. Check: `a` After: G1"])(
    "%j has both labels",
    (lines) => {
      expect(parse(EARLIER + lines).goals[3]).toMatchObject({
        objective: "Do it.",
        criteria: [{ check: "a" }],
        after: ["G1"],
      });
    },
  );
});

test.each([
  ["- Works. Check:", 2, "has no command"],
  ["- Works. Check: npm test", 2, "has no command"],
  ["- Works. Check: ` `", 2, "has no command"],
  ["Check:\n```\n```", 2, "has no command"],
  ["Check: `! grep\u00a0a b`", 2, "no-break space"],
  ["##\u00a0 Goal\u00a02: Next", 2, "not a heading"],
  ["Check: `a` and `b`", 2, "two commands"],
  ["Check: `test `cat n` = 1`", 2, "backticks of its own"],
  ["Check:\n```\n$ npm test\n```", 2, "prompt"],
  ["Checks:\n- `a`\n- `b`", 2, "not a label"],
  ["> A note\nCheck: `a`", 3, "runs on from the quote"],
  ["<details>\nCheck: `a`\n</details>", 3, "HTML"],
  ["Text\n\n    Check: `a`", 4, "indented"],
  ["```\nexample\n\n## Goal: Two", 2, "never closed"],
  ["<!-- note\n\nCheck: `a`", 2, "never closed"],
  ["##Goal: Two", 2, "not a heading"],
  ["## Goal: Two\nAfter: Oen thing", 3, "which is no goal"],
  ["## Goal: Two. Check: `a`", 2, "holds a check"],
  ["- Works.\n  ## Goal: Two", 3, "inside a list item"],
  ["After:", 2, "names no goal"],
  ["After: G9", 2, '"G9", which is no goal'],
  ["After: G1", 2, "G1 after G1"],
  ["After: G2\n## Goal: Two", 2, "G1 after G2 after G1"],
  ["## Goal: Two\nAfter: none, G1", 3, "both"],
  ["## Goal: One\n## Goal: Three\nAfter: One", 4, "G1 or G2"],
  ["## Goal: More\n".repeat(500), 501, "more than 500"],
])("refusal %#: names the line and the fault", (body, line, words) => {
  expect(() => parse(`## Goal: One\n${body}`)).toThrow(
    expect.objectContaining({ code: "BAD_BRIEF", message: expect.stringMatching(`^brief.md:${line}: .*${words}`) }),
  );
});

test.each([
  ["fence", (lines: string) => `\`\`\`\n${lines}## Goal: No\n\`\`\``],
  ["fence of blank lines", (lines: string) => `\`\`\`\n${lines.replaceAll("a", "")}## Goal: No\n\`\`\``],
  ["comment", (lines: string) => `<!--\n${lines}\n## Goal: No\n-->`],
  ["paragraph", (lines: string) => `${lines}end`],
])("a long %s stays whole, and hides nothing after it", (_, around) => {
  const objective = around("a\n".repeat(2000));
  expect(parse(`## Goal: One\n${objective}\n- It loads.\n## Goal: Two`).goals).toMatchObject([
    { objective, criteria: [{ text: "It loads." }] },
    { title: "Two" },
  ]);
});

test("a fence that an item leaves open ends with that item", () => {
  expect(parse("## Goal: One\n- ```\n- Next.").goals[0].criteria.map(({ text }) => text)).toEqual(["```", "Next."]);
});

test("a check that is fenced in an item keeps a line of spaces", () => {
  const { criteria } = parse("## Goal: One\n- Check:\n  ```\n  a\n     \n  \n  b\n  ```").goals[0];
  expect(criteria[0].check).toBe("a\n   \n\nb");
});

test("refuses a check in front matter", () => {
  expect(() => parse("---\ntitle: A\ncheck: npm test\n---\nText")).toThrow("brief.md:3: a check in front matter");
});

test("a goal reads the same wherever it falls in a long brief", () => {
  const body =
    "Text\nmore.\n\n```\n## Goal: No\n\n- no\n```\n\n9. A.\n\n   Check: `a`\n10. B\n    - c\n\n> Check: `no`";
  const { objective, criteria } = goal(body) ?? {};
  const brief = Array.from({ length: 500 }, (_, n) => `## Goal: ${"x".repeat(n % 37)}\n\n${body}\n`).join("\n");
  expect(parse(brief).goals).toMatchObject(Array(500).fill({ objective, criteria }));
});

test("a check outside any example is read or refused, never dropped", () => {
  const before = fc.constantFrom("", "- ", "  ", "  - ", "    ", "1. Text. ", "### ", "<b>", "Text ", "After: none ");
  const between = fc.constantFrom("", "Text", "---", "===", "- Item", "## Goal: G", "# H", "<div>", "> Quote", "a | b");
  const lines = fc.array(fc.oneof(between, fc.record({ before })), { maxLength: 8 });
  fc.assert(
    fc.property(lines, (parts) => {
      const text = parts.map((part, n) => (typeof part === "string" ? part : `${part.before}Check: \`c${n}\``));
      const written = parts.flatMap((part, n) => (typeof part === "string" ? [] : `c${n}`));
      try {
        const { checks, goals } = parse(`# T\n\n${text.join("\n")}`);
        const read = [...checks, ...goals.flatMap(({ criteria }) => criteria.flatMap(({ check }) => check ?? []))];
        expect(read.sort()).toEqual(written);
      } catch (error) {
        if (!hasCode(error, "BAD_BRIEF")) throw error;
      }
    }),
    { numRuns: 2000 },
  );
});

test("an item can begin on its second line, with a tab", () => {
  expect(parse("## Goal: One\n-\n\t<b>").goals[0].criteria).toEqual([{ text: "<b>", check: null }]);
});
