// An agent may still run while its artifacts are read. Here it acts at the worst moment: just around one call.

import { execFileSync } from "node:child_process";
import { promises, readdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { sharedTemporary } from "../../../src/proof/artifacts/attachments.ts";
import { placeArtifactsFolder } from "../../../src/proof/artifacts/folder.ts";
import { gatherFolder } from "../../../src/proof/artifacts/gather.ts";
import { createMasker } from "../../../src/system/secrets/masking.ts";
import { folderWith } from "../results/collecting.ts";

/** Until the test ends, each call of that function goes through `act`. */
function around(name: "open" | "readdir" | "readlink", act: (call: () => Promise<unknown>) => Promise<unknown>): void {
  const real = promises[name];
  const put = (one: unknown): void => {
    promises[name] = one;
    syncBuiltinESMExports();
  };
  put((...args) => act(() => real(...args)));
  onTestFinished(() => put(real));
}

function artifacts() {
  const root = folderWith({ "users/a": "private", "in/logs/a": "public" });
  const logs = join(root, "in/logs");
  return {
    logs,
    linkOutside(): void {
      renameSync(logs, join(root, "aside"));
      symlinkSync("../users", logs);
    },
    putBack(): void {
      rmSync(logs);
      renameSync(join(root, "aside"), logs);
    },
    /** The text of each that is kept, and the reason for each that is not. */
    async read(): Promise<string[]> {
      const { contents, artifacts } = await gatherFolder(join(root, "in"), createMasker([]));
      return [...[...contents.values()].map(String), ...artifacts.leftOut.map(({ name, why }) => `${name} ${why}`)];
    },
  };
}

test.runIf(process.platform === "linux")("a link out that stands only while a file is opened is seen", async () => {
  const { linkOutside, putBack, read } = artifacts();
  around("open", (open) => {
    linkOutside();
    return open().finally(putBack);
  });
  expect(await read()).toEqual(["logs/a not_a_file"]);
});

test("on a system that does not tell what was opened, a file is kept unless a link out has come meanwhile", async () => {
  const { linkOutside, read } = artifacts();
  around("readlink", () => Promise.reject(new Error("ENOENT")));
  expect(await read()).toEqual(["public"]);
  around("open", (open) => {
    linkOutside();
    return open();
  });
  expect(await read()).toEqual(["logs/a not_a_file"]);
});

test("a pipe that takes a file's place as it is opened is not read", async () => {
  const { logs, read } = artifacts();
  around("open", (open) => {
    rmSync(join(logs, "a"));
    execFileSync("mkfifo", [join(logs, "a")]);
    return open();
  });
  expect(await read()).toEqual(["logs/a not_a_file"]);
});

test("a folder that goes while the files are listed is named as not kept", async () => {
  const { logs, read } = artifacts();
  around("readdir", (list) => list().finally(() => rmSync(logs, { recursive: true })));
  expect(await read()).toEqual(["logs unreadable"]);
});

test("what an owner has saved stays when its folder is placed again", async () => {
  expect(readdirSync(await placeArtifactsFolder(folderWith({ "files/shot.png": "" })))).toEqual(["shot.png"]);
});

test.each([
  ["/etc/hosts", false],
  ["/tmp", true],
])("wherever TMPDIR leads, %s is temporary if it is the user's and new: %s", (path, isTemporary) => {
  const { getuid } = process;
  process.getuid = () => statSync(path).uid;
  vi.stubEnv("TMPDIR", "/elsewhere");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    process.getuid = getuid;
  });
  expect(sharedTemporary(0, [])(path) !== null).toBe(isTemporary);
});
