// The demo's repository and brief.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { git } from "../git/git.ts";

export const BRIEF = `# Better slugs

\`slugify\` turns a title into the last part of a URL.

Check: \`node --test test/basic.test.js\`

## Goal: Handle accents and punctuation

- Accents are dropped and punctuation is removed. Check: \`node --test test/accents.test.js\`
- It works for any accented Latin letter, not only those in the tests.

## Goal: Document it

- The README shows an example. Check: \`grep -q 'slugify(' README.md\`
`;

/** A test file with one test for each title and its slug. */
export function testOf(cases: Record<string, string>): string {
  const tests = Object.entries(cases).map(
    ([title, slug]) => `test("${title}", () => assert.equal(slugify("${title}"), "${slug}"));\n`,
  );
  const imports = [
    'import assert from "node:assert/strict";',
    'import { test } from "node:test";',
    'import { slugify } from "../slugify.js";',
  ];
  return `${imports.join("\n")}\n\n${tests.join("")}`;
}

export async function createSample(root: string, agent: string): Promise<void> {
  const files = {
    "package.json": `${JSON.stringify({ name: "slugify", private: true, type: "module" }, null, 2)}\n`,
    "steadyhand.json": `${JSON.stringify({ roles: { owner: agent, reviewer: agent, arbiter: agent } }, null, 2)}\n`,
    "README.md": "# slugify\n",
    "brief.md": BRIEF,
    "slugify.js": 'export function slugify(title) {\n  return title.toLowerCase().replaceAll(" ", "-");\n}\n',
    "test/basic.test.js": testOf({ "Hello World": "hello-world" }),
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const identity = ["-c", "user.name=steadyhand demo", "-c", "user.email=demo@steadyhand.invalid"];
  await git(["init", "--initial-branch=main"], { cwd: root });
  await git(["add", "--force", "."], { cwd: root });
  await git([...identity, "commit", "--no-gpg-sign", "--message=Start slugify"], { cwd: root });
}
