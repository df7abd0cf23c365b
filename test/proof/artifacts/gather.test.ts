// Which files are kept as artifacts: within the bounds, masked, and never from outside their folder.

import { once } from "node:events";
import { linkSync, mkdirSync, readdirSync, statSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readAttachments, sharedTemporary } from "../../../src/proof/artifacts/attachments.ts";
import { typeOf } from "../../../src/proof/artifacts/file-type.ts";
import { makeArtifactsFolder } from "../../../src/proof/artifacts/folder.ts";
import { gatherFolder } from "../../../src/proof/artifacts/gather.ts";
import { realPath } from "../../../src/system/real-path.ts";
import { createMasker } from "../../../src/system/secrets/masking.ts";
import { folderWith } from "../results/collecting.ts";

const SECRET = "open-sesame";
const masker = createMasker([SECRET]);

async function gathered(folder: string, mask = masker) {
  const { artifacts, contents } = await gatherFolder(folder, mask);
  return {
    ...artifacts,
    names: artifacts.files.map(({ name }) => name),
    texts: artifacts.files.map(({ id }) => contents.get(id).toString("utf8", 0, 100)),
    left: artifacts.leftOut.map(({ name, why }) => `${name} ${why}`),
  };
}

test.each([
  ["<svg/>", "text/plain"],
  ["GIF89a as text", "text/plain"],
  ["\x89PNG\r\n", "image/png"],
  ["\xff\xd8\xff", "image/jpeg"],
  ["GIF89a\0", "image/gif"],
  ["RIFF\n\0\0\0WEBP", "image/webp"],
  ["\0\x89PNG\xff\xd8GIF8", "application/octet-stream"],
  ["\0RIFF\0\0\0\0WEBP", "application/octet-stream"],
])("the bytes %j are %s", (bytes, type) => {
  expect(typeOf(Buffer.from(bytes, "latin1"))).toBe(type);
});

describe("a check's folder", () => {
  test("starts empty and private, and gives nothing if it stays so or is deleted", async () => {
    const folder = await makeArtifactsFolder(folderWith({ "files/old": "" }));
    expect([readdirSync(folder), statSync(folder).mode & 0o777, folder.endsWith("/files")]).toEqual([[], 0o700, true]);
    mkdirSync(join(folder, "empty"));
    expect([await gatherFolder(folder, masker), await gatherFolder(join(folder, "gone"), masker)]).toEqual([
      null,
      null,
    ]);
  });

  test("is made private and whole where a link stands in its parent's place, and what that leads to stays", async () => {
    const root = folderWith({ "users/a": "" });
    symlinkSync("users", join(root, "link"));
    for (const name of ["link", "new/deep"]) {
      expect(await makeArtifactsFolder(join(root, name))).toBe(join(root, name, "files"));
      expect(statSync(join(root, name)).mode & 0o777).toBe(0o700);
    }
    expect(readdirSync(join(root, "users"))).toEqual(["a"]);
  });

  test("gives its files by their content, pictures first, with text and names masked", async () => {
    const deep = `${"d".repeat(150)}/${"e".repeat(100)}`;
    const folder = folderWith({
      "b.png.txt": "abc",
      "a/z.JPG": "",
      "a.txt": `is ${SECRET}`,
      "z.jpeg": "",
      [`x\n${SECRET}`]: "",
      [deep]: "",
    });
    const { names, files, texts } = await gathered(folder);
    expect(names).toEqual(["a/z.JPG", "z.jpeg", "a.txt", "b.png.txt", deep.slice(-200), `x ${masker.clean(SECRET)}`]);
    expect(texts[2]).toBe(masker.clean(`is ${SECRET}`));
    expect(files[3]).toEqual({
      id: expect.stringMatching(/^ba7816bf[0-9a-f]{56}$/),
      name: "b.png.txt",
      bytes: 3,
      type: "text/plain",
    });
  });

  test("gives no file that is not text and holds a secret, however that is written", async () => {
    const folder = folderWith({
      plain: `\0${SECRET}`,
      wide: Buffer.from(SECRET, "utf16le"),
      escaped: `\0\x1b]${SECRET}`,
      clean: "\0\x1b[1ma\n",
    });
    expect(await gathered(folder)).toMatchObject({
      texts: ["\0\x1b[1ma\n"],
      left: ["escaped secret", "plain secret", "wide secret"],
    });
  });

  test("gives nothing that lies outside it", async () => {
    const root = folderWith({ outside: "mine", "in/a": "a", "in/dir/b": "" });
    for (const [name, target] of [
      ["out", "../outside"],
      ["own", "a"],
      ["broken", "gone"],
      ["folder", "dir"],
    ])
      symlinkSync(target, join(root, "in", name));
    linkSync(join(root, "outside"), join(root, "in/second"));
    expect(await gathered(join(root, "in"))).toMatchObject({
      names: ["a", "dir/b", "own"],
      left: ["broken unreadable", "folder not_a_file", "out not_a_file", "second not_a_file"],
    });
    symlinkSync("in", join(root, "replaced"));
    expect((await gathered(join(root, "replaced"))).left).toEqual([". not_a_file"]);
  });

  test("opens nothing but regular files, and leaves none open", async () => {
    const folder = folderWith({ a: "a" });
    const server = createServer();
    await once(server.listen(join(folder, "s")), "listening");
    onTestFinished(() => void server.close());
    expect((await gathered(folder)).left).toEqual(["s not_a_file"]);
    const open = readdirSync("/dev/fd").map((fd) => realPath(`/dev/fd/${fd}`));
    expect(open).not.toContain(join(folder, "a"));
  });

  test("gives twenty files at most", async () => {
    const names = Array.from({ length: 21 }, (_, index) => `${index + 10}`);
    expect(await gathered(folderWith(Object.fromEntries(names.map((name) => [name, ""]))))).toMatchObject({
      names: names.slice(0, 20),
      left: ["30 too_many"],
    });
  });

  test("gives files of up to 5 MB, once they are masked, and 20 MB in all", async () => {
    const full = "x".repeat(5_000_000);
    const folder = folderWith({ a: "", b: "grows", c: full, d: full, e: full, f: full, g: "x" });
    truncateSync(join(folder, "a"), 5_000_001);
    const mask = { clean: (text) => (text === "grows" ? `${full}x` : text) };
    expect(await gathered(folder, mask)).toMatchObject({
      names: [..."cdef"],
      left: ["a too_large", "b too_large", "g too_many"],
    });
  });
});

describe("an owner's attachments", () => {
  function places() {
    const root = folderWith({ "checkout/out/a": "", "own/b": "", "temporary/c": "", "users/d": "" });
    symlinkSync("../users/d", join(root, "checkout/link"));
    const temporary = (path) =>
      path === "/seen/c" ? { path: join(root, "temporary/c"), within: join(root, "temporary") } : null;
    return {
      root,
      read: (...paths) =>
        readAttachments(paths, { checkout: join(root, "checkout"), own: [join(root, "own")], temporary }, masker),
    };
  }

  test("are taken once each from its checkout, its own folders and its temporary one", async () => {
    const { root, read } = places();
    const { artifacts } = await read("out/a", "out/a", `${root}/own/b`, "/seen/c");
    expect(artifacts.files.map(({ name }) => name)).toEqual(["out/a", "b", "c"]);
  });

  test.each([
    ["../users/d", "`../users/d` is no file of your checkout"],
    ["link", "`link` is no file of your checkout"],
    ["gone", "`gone` is no file of your checkout"],
    ["out", "1 artifact could not be kept: `out` (not a regular file"],
  ])("are all refused for %s", async (path, why) => {
    await expect(places().read("out/a", path)).rejects.toMatchObject({
      code: "BAD_CALL",
      message: expect.stringContaining(`Nothing was recorded. Mend \`attachments\` and call again: ${why}`),
    });
  });

  test("in a shared temporary folder are only the user's files that are new, and in nobody else's folder", () => {
    const root = folderWith({ "t/new": "", "t/old": "", "t/home/a": "" });
    for (const name of ["new", "old"]) utimesSync(join(root, "t", name), 1, name === "new" ? 5 : 4);
    vi.stubEnv("TMPDIR", join(root, "t"));
    const { getuid } = process;
    onTestFinished(() => {
      vi.unstubAllEnvs();
      process.getuid = getuid;
    });
    const find = sharedTemporary(5000, [root, join(root, "t/home"), "/elsewhere"]);
    const others = [...["old", "gone", "home/a"].map((name) => join(root, "t", name)), "/etc/hosts"];
    expect([find(join(root, "t/new")), ...others.map(find)]).toEqual([
      { path: join(root, "t/new"), within: join(root, "t") },
      null,
      null,
      null,
      null,
    ]);
    process.getuid = () => getuid() + 1;
    expect(find(join(root, "t/new"))).toBeNull();
  });
});
