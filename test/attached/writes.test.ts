import { expect, test } from "vitest";
import { pathsWritten } from "../../src/attached/writes.ts";

test.each([
  ["ls # look first\nrm a", ["/r/a"]],
  ["touch a#b", ["/r/a#b"]],
  ["touch 1 > log", ["/r/log", "/r/1"]],
  ["rm a\r\nrm b\r\n", ["/r/a", "/r/b"]],
  ["echo `rm a`", ["/r/a"]],
  ["cp `which node` bin/node", ["/r/bin/node"]],
  ["mv $(ls /tmp/in) src > /tmp/$(date).log", ["/r/src"]],
  ["cp a /tmp/`date`.bak", []],
  ["echo `date` rm a", []],
  ['echo "`date`" > a; rm "`pwd`/b"', ["/r/a"]],
  ["rm a; echo $${ ${", ["/r/a"]],
  ["gh pr comment --body 'Run `rm a` or $(rm b).'", []],
])("a shell reads %j as writing %j", (command, paths) => {
  expect(pathsWritten("Bash", { command }, "/r")).toEqual(paths);
});
