// Git may store other bytes than the owner wrote, such as other line ends.

import { expect, test } from "vitest";
import { author, filesIn, write } from "../git/fixtures.ts";
import { owner } from "./saving.ts";

test.each([
  { rule: "*.txt text eol=crlf", written: "2\n", placed: "2\r\n" },
  { rule: "*.txt text eol=crlf", written: "1\n", placed: "1\r\n" },
  { rule: "* text=auto", written: "2\r\n", placed: "2\n" },
  { rule: "", autocrlf: "input", written: "2\r\n", placed: "2\n" },
  { rule: "*.txt ident", written: "$Id: mine $", placed: expect.stringMatching(/^\$Id: [0-9a-f]{40} \$$/) },
])("the next owner gets what was stored, and not the bytes that the last one wrote: %j", async (row) => {
  const files = { ".gitattributes": row.rule, "old.txt": "1\n" };
  const { base, mirror, checkout } = await owner(files, `git config --global core.autocrlf ${row.autocrlf ?? false}`);
  write(checkout.path, { "old.txt": row.written, "n\u00e4w.txt": row.written });
  const { tree } = await checkout.snapshot(base);
  expect(filesIn(checkout.path)["old.txt"]).toBe(row.written);
  expect((await checkout.snapshot(base)).tree).toBe(tree);
  await checkout.fill({
    head: await mirror.commit({ tree, parent: base, message: "Next", author, ref: "plan/next" }),
    author,
  });
  expect(filesIn(checkout.path)).toEqual({
    ".gitattributes": row.rule,
    "old.txt": row.placed,
    "n\u00e4w.txt": row.placed,
  });
});
