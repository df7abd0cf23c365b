// A checkout that was got ready for an agent is handed over as it is, but only for just the same files.

import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { author, filesIn, project, sh } from "../git/fixtures.ts";

async function leftUnused() {
  const made = await project({ ".gitignore": ".env\n", a: "1" });
  const env = join(made.mirror.repo.path, ".env");
  writeFileSync(env, "A=1");
  const acquire = (more) => made.acquire({ purpose: "work", copy: [".env"], ...more });
  const first = await acquire();
  await first.fill({ head: made.base, author });
  first.leaveUnused();
  await first.release({ unreserve: true });
  // Any other filling would delete this.
  writeFileSync(join(first.path, ".git/witness"), "");
  const wasRefilled = () => !statSync(join(first.path, ".git/witness"), { throwIfNoEntry: false });
  return { ...made, acquire, env, wasRefilled };
}

test("it is not filled again, and its new holder's work is saved and found again", async () => {
  const { base, mirror, acquire, wasRefilled } = await leftUnused();
  const checkout = await acquire({ reservedFor: "G1" });
  await checkout.fill({ head: base, author, version: "first" });
  expect(wasRefilled()).toBe(false);
  sh(checkout.path, "printf 2 > a");
  const { tree } = await checkout.snapshot(base);
  expect(await mirror.changes(base, tree)).toEqual([{ path: "a", kind: "modified" }]);
  await checkout.release();
  expect((await acquire({ reservedFor: "G1" })).holds("first")).toBe(true);
});

test("only the next filling is spared", async () => {
  const { base, acquire } = await leftUnused();
  const checkout = await acquire();
  await checkout.fill({ head: base, author });
  sh(checkout.path, "printf 2 > a");
  await checkout.fill({ head: base, author });
  expect(filesIn(checkout.path).a).toBe("1");
});

test("earlier work on the same base is placed", async () => {
  const { base, acquire, commit } = await leftUnused();
  const checkout = await acquire();
  await checkout.fill({ head: base, files: await commit(base, { a: "earlier" }), author });
  expect(filesIn(checkout.path).a).toBe("earlier");
});

test("a `copy` file that the user has edited since is copied again", async () => {
  const { base, acquire, env } = await leftUnused();
  writeFileSync(env, "A=mended");
  const checkout = await acquire();
  await checkout.fill({ head: base, author });
  expect(filesIn(checkout.path)[".env"]).toBe("A=mended");
});

test("it is filled again if another worker has had it meanwhile", async () => {
  const { base, mirror, acquire, commit } = await leftUnused();
  const others = await acquire({ mirror: { ...mirror } });
  await others.fill({ head: await commit(base, { a: "theirs" }), author });
  await others.release({ unreserve: true });
  const checkout = await acquire();
  await checkout.fill({ head: base, author });
  expect([checkout.path, filesIn(checkout.path).a]).toEqual([others.path, "1"]);
});
