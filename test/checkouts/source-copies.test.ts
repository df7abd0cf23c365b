// A package that comes from a folder of the repository must be the commit's own, whether it is linked or copied.

import { expect, test } from "vitest";
import { author, project, runner, sh } from "../git/fixtures.ts";

const COPY = "mkdir -p node_modules/@my && cp -R lib node_modules/@my/lib";
const LINK = "mkdir -p node_modules/@my && ln -s ../../lib node_modules/@my/lib";

test.each([
  ["copied", { dependencies: { "@my/lib": "file:lib" } }, COPY, 2],
  ["copied, from a bare path", { devDependencies: { "@my/lib": "./lib" }, dependencies: null }, COPY, 2],
  ["copied, in another's place", { resolutions: { "**/@my/lib": "file:./lib" } }, COPY, 2],
  ["copied into Yarn's cache", { dependencies: { "@my/lib": "file:lib" } }, "cp lib/index.js .pnp.cjs", 2],
  ["linked", { dependencies: { "@my/lib": "file:lib" } }, LINK, 1],
  ["an archive", { dependencies: { "@my/lib": "file:lib.tgz" } }, COPY, 1],
  ["named only by a script", { scripts: { "@my/lib": "./lib" } }, COPY, 1],
])("a local package that is %s is installed as often as it must be", async (_, manifest, install, runs) => {
  const files = { "yarn.lock": "", "web/package.json": `\ufeff${JSON.stringify(manifest)}`, "lib/index.js": "old" };
  const { base, placed, commit } = await project(files);
  const checkout = await placed({ purpose: "check" });
  const { ran, run } = runner(checkout);
  await checkout.setUp(install, run);
  await checkout.fill({ head: await commit(base, { "lib/index.js": "new" }), author });
  await checkout.setUp(install, run);
  expect(ran).toHaveLength(runs);
  if (runs === 2 && install === COPY) expect(sh(checkout.path, "cat node_modules/@my/lib/index.js")).toBe("new");
});
