// Plans in the forms that other tools write.

import { describe, expect, test } from "vitest";
import { decodeBrief } from "../../src/brief/decode.ts";
import { parseBrief } from "../../src/brief/parse.ts";
import { renderBrief } from "../../src/brief/render.ts";

const parse = (text) => parseBrief(decodeBrief(Buffer.from(text), "plan.md"), "plan.md");
const task = (body) => parse(`# Plan\n\n### Task 1: One\n\n${body}\n`).goals[0];
const checksOf = (body) => task(body).criteria.flatMap(({ check }) => check ?? []);
const textsOf = ({ criteria }) => criteria.map(({ text }) => text);
const sh = (...lines) => `\`\`\`bash\n${lines.join("\n")}\n\`\`\``;

const STEPS = `**Files:**
- Create: \`src/sum.js\`

- [ ] **Step 1: Write the test**

Run: \`node --test sum.test.js\`
Expected: FAIL, sum is missing

- [ ] **Step 2: Add it**

- Use no loop.

- [ ] **Step 3: Run it**

Run: \`node --test sum.test.js\`
Expected: PASS

- [ ] **Step 4: Commit**

${sh("git commit -am sum")}`;

const PLAN = `# Sums

## Validation Commands

- \`npm test\`
- \`./smoke.sh\`

### Task 1: Prepare
- [x] Make the folder

### Task 2 (core): Add

${STEPS}

### Task 3 - Print

Before: nothing is printed.
After: the sum is printed.

Dependencies:
- None

Acceptance criteria:
- The sum is on stdout.
`;

test("a whole plan gives its checks, its criteria and its notices", () => {
  expect(parse(PLAN)).toMatchObject({
    checks: ["npm test", "./smoke.sh"],
    goals: [
      {
        title: "Add",
        objective: `Its heading says: core.\n\n${STEPS}`,
        criteria: [{ check: "node --test sum.test.js" }],
      },
      {
        title: "Print",
        objective: "Before: nothing is printed.\nAfter: the sum is printed.\n\nDependencies:\n- None",
        criteria: [{ text: "The sum is on stdout.", check: null }],
      },
    ],
    notices: [
      { kind: "ticked", text: '1 task is not handed out, since all its boxes are ticked: "Prepare".' },
      { kind: "not_checked", text: "Commands in the brief that were not taken as checks: `git commit -am sum`." },
    ],
  });
});

const LABELS =
  /\b(Validation Commands|Task|Step|Run|Expected|Files|Before|After|Dependencies|Acceptance criteria|PASS|FAIL)\b|\[x\]/g;
test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", (text) => text.replaceAll("\n", "\r")],
  ["a byte order mark", (text) => `\ufeff${text}`],
  ["capitals", (text) => text.replace(LABELS, (word) => word.toUpperCase())],
  ["small letters", (text) => text.replace(LABELS, (word) => word.toLowerCase())],
  ["bold labels", (text) => text.replace(/^(\w[\w ]*):/gm, "**$1:**").replace(/^(#+) (.*)/gm, "$1 **$2**")],
  ["bold words", (text) => text.replace(/^(\w[\w ]*):/gm, "**$1**:")],
  ["no bold", (text) => text.replaceAll("**", "")],
  ["spaces at line ends", (text) => text.replaceAll("\n", "  \n")],
])("it reads the same with %s", (_, retype) => {
  const meaning = ({ checks, goals, notices }) => [
    checks,
    notices,
    goals.map(({ title, criteria }) => [title, criteria]),
  ];
  expect(meaning(parse(retype(PLAN)))).toEqual(meaning(parse(PLAN)));
});

test("as a draft to edit, it reads back the same, and a check that is deleted there stays away", () => {
  const { notices: _, ...outline } = parse(PLAN);
  expect(parse(renderBrief(outline))).toEqual(outline);
  const bare = { ...outline, checks: [], goals: outline.goals.map((goal) => ({ ...goal, criteria: [] })) };
  expect(parse(renderBrief(bare))).toEqual(bare);
});

describe("checks", () => {
  test.each([
    ["Run: `sh probe`\nExpected: PASS", ["sh probe"]],
    ["Run: `sh probe`\n\nExpected: exit 0", ["sh probe"]],
    ["Run: npm test\nExpected: all pass, no failures. If one fails, mend it.", ["npm test"]],
    [
      `Run:\n${sh("cd api", "go test \\", "  ./... # all", "cd ../web", "npm test | tail -5")}`,
      ["cd api && go test  ./...", "cd web && npm test"],
    ],
    [`**Step 2: Run the tests**\n\n${sh("$ cargo test", "test result: ok")}`, ["cargo test"]],
    ["- [ ] run `make test` - must pass before task 2", ["make test"]],
    ["Run:\u00a0`npm\u00a0test`\nExpected:\u00a0PASS", ["npm test"]],
    ["- **VALIDATE**: `uv run pytest -q`", ["uv run pytest -q"]],
    ["#### Verification\n- `cargo fmt --check`\n- `cargo fmt`", ["cargo fmt --check"]],
    ["Checks:\n- `npm test`\n- `npm run lint`", ["npm test", "npm run lint"]],
  ])("%j gives %j", (body, checks) => expect(checksOf(body)).toEqual(checks));

  test.each([
    "Run: `npm test`\nExpected: FAIL",
    "Run: `npm test`\nExpected: 2 tests fail, and 3 pass",
    "Run: `npm test`\nExpected: TypeError",
    "Run: `npm test`\nExpected: PASS\n\nRun: `npm test`\nExpected: FAIL, until the next task",
    `**Step 2: See it fail**\n\n${sh("npm test")}`,
    "Run: `git commit -m done`\nExpected: PASS",
    "Run: `npm test && npm run deploy`\nExpected: PASS",
    "Run: `npm run dev`\nExpected: it starts successfully",
    "Run: `npm run lint -- --fix`",
    "Run: `jest --watch`",
    "Run: `grep -r old src`\nExpected: no output",
    "Run: `npm test | grep sum`",
    "#### Validation commands\n- `grep -r old src`",
    "Run: `cd /home/me/app && npm test`\nExpected: PASS",
    "Run: `pytest <file>`",
    "Do not run `npm test` yet.",
    "Add a note that says to run `npm test`.",
    `Create the script:\n\n${sh("npm test")}`,
    `#### Manual testing\n\nRun: \`npm test\``,
  ])("%j gives none, and its command is named", (body) => {
    const { goals, notices } = parse(`### Task 1: One\n\n${body}`);
    expect(goals[0].criteria).toEqual([]);
    expect(notices).toMatchObject([{ kind: "not_checked" }]);
  });

  const listed = (command) => parse(`## Validation commands\n\n- \`${command}\`\n\n## Task 1: One`).checks;

  test.each([
    "npx jest -u",
    "npx vitest watch",
    "npx tsc --noEmit -w",
    "npm test -- --watch=true",
    "./gradlew test --continuous",
    "go test -fuzz=FuzzSum ./sum",
    "bundle exec rubocop -A",
    "npm run test:e2e:ui",
    "npm run db:reset",
    "bin/rails db:test:prepare",
    "make build install",
    "pnpm -r add vitest",
    "./scripts/reset-test-db.sh",
    "python manage.py migrate",
    "node server.js",
    "mkdocs serve",
    "npx vercel --prod",
    "npx drizzle-kit push",
    "npm test & npm run dev",
    "npm test; echo done",
  ])("%j changes something, stays or hides its result, so it is no check", (command) => {
    expect(listed(command)).toEqual([]);
  });

  test.each([
    "npm test -- --watch=false",
    "npm test -w api 2>&1",
    "pnpm --filter server test",
    "cargo test sync",
    "go test -run Reset ./deploy",
    "mvn clean verify",
    "pytest tests/test_reset.py",
    "bash tests/test-update.sh",
    "python scripts/sync.py --check",
  ])("%j only sounds so, and is one", (command) => expect(listed(command)).toEqual([command]));

  test("an unknown command that only succeeds is a step", () => {
    expect(checksOf("Run: `./scripts/backfill.sh`\nExpected: it completes successfully")).toEqual([]);
  });

  test("a section of commands gives those that can pass unattended", () => {
    const section = `## Test commands\n\n### Level 1\n${sh("npm ci", "npm test")}\n${sh("npm start &", "node poke.js")}`;
    expect(parse(`## Task 1: One\n\n${section}\n### Manual\n${sh("make test")}`).checks).toEqual(["npm test"]);
    expect(parse("# Task: One\n\n## Validation commands\n\n- `make ci`")).toMatchObject({
      checks: ["make ci"],
      goals: [{ criteria: [] }],
    });
  });

  test("a stated command loses the path of the user's own checkout", () => {
    const text = "## Task: One\nRun: `cd /srv/app && npm test`\n\nRun: `cd /srv/app/api && go test ./...`";
    expect(parseBrief(text, "plan.md", "/srv/app").goals[0].criteria.map(({ check }) => check)).toEqual([
      "npm test",
      "cd ./api && go test ./...",
    ]);
  });

  test("a criterion that says more than that its command passes is still judged", () => {
    expect(task("- `npm test` passes.\n- Errors name the line, and `make lint` passes.").criteria).toEqual([
      { text: "`npm test` passes.", check: "npm test" },
      { text: "Errors name the line, and `make lint` passes.", check: null },
      { text: "`make lint` passes.", check: "make lint" },
    ]);
  });

  test("under a Goal heading, a sentence gives no check", () => {
    expect(parse("## Goal: One\n- `npm test` passes.").goals[0].criteria).toEqual([
      { text: "`npm test` passes.", check: null },
    ]);
  });
});

describe("acceptance criteria", () => {
  test.each([
    "# Task: One\n## Notes\n- No.\n## Acceptance Criteria\n1. A.\n2. B.\n## Metadata\n- **Size**: S",
    "## Task: One\n- No.\n## Acceptance Criteria\n- A.\n- B.\n## Risks\n- No.",
    "# Plan\n## Definition of done\n- A.\n- B.\n## Task: One\n- No.",
    "## Task: One\n- No.\n**Acceptance criteria:**\n- [ ] A.\n- [ ] B.\n\n**Dependencies:**\n- No.",
    "## Task: One\n- No.\n- **Success criteria:**\n  - A.\n  - B.",
    "## Task: One\n- No.\n\n**Done when:** A.\n\nAcceptance: B.",
  ])("%j has two", (text) => {
    const { goals, context } = parse(text);
    expect(goals.map(textsOf)).toEqual([["A.", "B."]]);
    expect(goals[0].objective).toContain("- No.");
    expect(goals[0].objective + context).not.toContain("A.");
  });

  test("beside each task, or named for one, they are that task's", () => {
    const beside = "## Task 1: One\n## Acceptance criteria\n- A.\n## Task 2: Two\n## Acceptance criteria\n- B.";
    const named =
      "## Task 1: One\n## Task 2: Two\n## Task 2 acceptance criteria\n- B.\n## Acceptance criteria for Task 1\n- A.";
    const gathered = "## Task 1: One\n## Task 2: Two\n## Acceptance criteria\n### Task 1\n- A.\n### Task 2: Two\n- B.";
    for (const text of [beside, named, gathered]) expect(parse(text).goals.map(textsOf)).toEqual([["A."], ["B."]]);
  });

  test("those of a whole plan stay context, and the user is told", () => {
    expect(parse("### Task 1: One\n### Task 2: Two\n## Acceptance criteria\n- A.\n- `npm test` passes")).toMatchObject({
      checks: ["npm test"],
      goals: [{ criteria: [] }, { criteria: [] }],
      notices: [{ kind: "reading", text: expect.stringContaining("of the whole plan") }],
    });
  });

  test("without them, a checklist is the criteria and a list of files is not", () => {
    expect(task("**Files:**\n- Modify: `a.js`\n- `b.js`\n\n- [ ] It loads.\n- **Size**: S")).toMatchObject({
      objective: "**Files:**\n- Modify: `a.js`\n- `b.js`\n\n- **Size**: S",
      criteria: [{ text: "It loads." }],
    });
  });
});

describe("ticked boxes", () => {
  test("the owner sees which are ticked, and the order skips a task that is done", () => {
    const { goals, context } = parse(
      "## Task 1: A\n## Task 2: B\n- [x] b\n## Task 3: C\nAfter: G2\n- [x] c\n- [ ] d\n## [x] Task 4: D\n## Task 5: E\nAfter: Task 3",
    );
    expect(goals).toMatchObject([
      { title: "A", after: null },
      { title: "C", after: ["G1"], objective: "- [x] c\n- [ ] d" },
      { title: "E", after: ["G2"] },
    ]);
    expect(context).toBe("Done already:\n\n- [x] B\n- [x] D");
  });

  test("an open box at any depth keeps a task", () => expect(task("- [x] a\n  - [ ] b").title).toBe("One"));

  test.each(["[\u00a0]", "[]", "[~]"])("%j is an open box", (box) => {
    expect(task(`- [x] a\n- ${box} b`).title).toBe("One");
  });

  test("a plan with nothing left is refused", () => {
    expect(() => task("- [x] a")).toThrow("every box of every task is ticked");
  });
});

test.each([
  "Task 4 (optional): Paint",
  "Task 4 [backend] - Paint",
  "Task 4 — Paint",
  "Task 4. Paint",
  "Task 4 Paint",
  "Task B: Paint",
  "Task T-04: Paint",
  "Task 1.2.3: Paint",
  "Task Two: Paint",
  "Code Task: Paint",
  "Phase 2, Task 1: Paint",
  "`[ ]` Task 4: Paint",
  "**Task 4 (optional):** Paint",
])("%j is a task", (heading) => expect(parse(`## ${heading}`).goals).toMatchObject([{ title: "Paint" }]));

test.each(["Task list", "Tasks", "Task order: by risk", "Goal", "Task-based routing"])("%j is no task", (heading) => {
  expect(parse(`## ${heading}`).goals).toEqual([]);
});

test("a heading that names a task and is read as context is told of", () => {
  expect(parse("## Task 1: One\n## Follow-up task 2").notices).toEqual([
    { kind: "reading", text: "The heading `Follow-up task 2` is read as context, not as a task." },
  ]);
});

test.each([
  "**Before:**\n\n```\na\n```\n\n**After:**\n\n```\nb\n```",
  "Before: 3 warnings\nAfter: none",
  "After: the page loads at once.",
  "Check: the log is shorter.",
  "Sanity check: does it load?",
  "Add a Health Check: `/up`",
  "Check: `parse` is exported.",
])("%j is prose", (text) => expect(task(text)).toEqual({ title: "One", objective: text, criteria: [], after: null }));

test("a quoted Markdown file with fences of its own hides no task", () => {
  const quoted = `\`\`\`markdown\n# Readme\n${sh("make")}\n\`\`\``;
  expect(parse(`## Task 1: One\n${quoted}\n## Task 2: Two\n${sh("make")}`).goals).toMatchObject([
    { objective: quoted },
    { title: "Two" },
  ]);
});

test("a task that a stray fence hides is told of", () => {
  expect(parse("## Task 1: One\n```\n## Task 2: Two\n```").notices).toEqual([
    { kind: "reading", text: "`Task 2: Two` is inside a fenced block, so it is no task." },
  ]);
});

test.each([
  "## Goal: One\n\n- [x] It loads.\n- It saves.",
  "## Goal: One\n\n- [x] It loads.\n\nCheck: `npm test`",
  "## [ ] Task 1: One\n\n- [x] Load it",
  "## Task 1: One\n\n- [x] Load it\n\n### [ ] Step 2: Save it",
  "## Task 1: One\n\n- [x] Load it\n- **[ ] Save it**",
  "## Task 1: One\n\n- [x] Load it\n- ☐ Save it",
])("%j has work left, so it is handed out", (text) => {
  expect(parse(`${text}\n\n## Task 2: Two`).goals.map(({ title }) => title)).toEqual(["One", "Two"]);
});

test.each([
  ["- It loads.\n\nDone when: it is quick.", ["It loads.", "it is quick."]],
  ["- Step 1: Load it\n- Errors show.", ["Errors show."]],
])("under a Goal heading, %j keeps its criteria", (body, texts) => {
  expect(textsOf(parse(`## Goal: One\n\n${body}`).goals[0])).toEqual(texts);
});

test("a Check: is not taken for prose because of the words behind it or in its command", () => {
  expect(checksOf("- It works. Check: `scripts/smoke.sh` must pass")).toEqual(["scripts/smoke.sh"]);
  expect(() => task("- It works. Check: node --test is-odd.test.js")).toThrow('"Check:" has no command');
});

test.each([
  ["Parse", ["G1"]],
  ["none", null],
  ["1", null],
  ["", null],
])("below a Before:, After: %s gives the order %j", (value, after) => {
  const text = `## Goal: Parse\n\n## Goal: Print\n\n## Goal: Tidy\n\nBefore: 3 warnings\n\nAfter: ${value}`;
  expect(parse(text).goals[2].after).toEqual(after);
});

test.each(["**Task 2: Two**", "## Tasks 2-3: Two", "## T2: Two"])("%j beside a task is named in a notice", (line) => {
  expect(parse(`## Task 1: One\n\nDo it.\n\n${line}\n\nDo more.`).notices).toMatchObject([
    { kind: "reading", text: expect.stringContaining("Two") },
  ]);
});
