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
  ["(cd sub; rm a); rm b", ["/r/sub/a", "/r/b"]],
  ['echo "$(rm a)"', ["/r/a"]],
  ["[[ a > b ]] && (( 2 > 1 ))", []],
  ["make &> log; echo a >| b", ["/r/log", "/r/b"]],
  ["ls | sort | uniq\nrm a 2> log", ["/r/log", "/r/a"]],
  ["cd sub && cat <<-'END OF' > a\n\trm b\n\tEND OF\nrm c", ["/r/sub/a", "/r/sub/c"]],
  ['rm a\\ b "c \\"d\\"" e\\\nf', ["/r/a b", '/r/c "d"', "/r/ef"]],
  ["cat <<A; rm b\nx\nA\nrm c", ["/r/c", "/r/b"]],
  ["cat <<A; rm b 2>&1 >log\nx\nA", ["/r/log", "/r/b"]],
  ["case $x in ?*' '?*) rm a;; esac; (cd sub; rm 'b c'); rm d", ["/r/a", "/r/sub/b c", "/r/d"]],
  ["case $x in\n?*' '?*) :;;\nesac\ncp $(which node) bin/node", ["/r/bin/node"]],
])("a shell reads %j as writing %j", async (command, paths) => {
  expect(await pathsWritten("Bash", { command }, "/r")).toEqual(paths);
});
