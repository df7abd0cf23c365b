import { expect, test } from "vitest";
import { identityOf, withoutSecrets } from "../../src/git/origin-url.ts";

test.each([
  ["https://name:secret@example.com/team/app.git", "https://example.com/team/app.git"],
  ["https://secret@example.com:8443/team/app?token=secret", "https://example.com:8443/team/app"],
  ["https://name:se@cret@example.com/app", "https://example.com/app"],
  ["ssh://git:secret@example.com/team/app", "ssh://git@example.com/team/app"],
  ["git@example.com:team/app.git", "git@example.com:team/app.git"],
  ["/srv/git/app.git", "/srv/git/app.git"],
])("%s is stored as %s", (url, stored) => {
  expect(withoutSecrets(url)).toBe(stored);
});

test("a repository is the same by any way of getting there", () => {
  const ways = [
    "https://secret@Example.com/team/app.git",
    "ssh://git@example.com:22/team/app/",
    "git@example.com:team/app.git",
  ];
  expect(ways.map(identityOf)).toEqual(ways.map(() => "example.com:/team/app"));
  expect(["/srv/app/.git", "file:///srv/app", "/srv/app.git/"].map(identityOf)).toEqual(Array(3).fill(":/srv/app"));
});
