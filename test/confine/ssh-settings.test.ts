import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { settingsOwnedBy } from "../../src/confine/ssh-settings.ts";
import { scratchFolder } from "../system/support.ts";

test("SSH's settings are followed through includes, links and circles, and only the owner's are given", () => {
  const root = realpathSync(scratchFolder());
  const files = {
    "etc/ssh_config": `Include missing/* ${root}/etc/d/*.conf\n# Include commented\n`,
    "etc/commented": "",
    "etc/d/a.conf": 'Match all\n  include = "../etc/../etc/a policy" ssh_config\n',
    "etc/d/a.conf.old": "",
    "etc/a policy": "Include ~/own\n",
    "home/own": "",
    "lib/proxy": "Host unix/*\n",
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  symlinkSync("../../lib/proxy", join(root, "etc/d/b.conf"));
  const ownedBy = (owner) => settingsOwnedBy(owner, [`${root}/etc/ssh_config`, `${root}/none`], `${root}/home`);

  const read = ["etc/ssh_config", "etc/d/a.conf", "etc/a policy", "home/own", "lib/proxy"];
  expect(ownedBy(process.getuid())).toEqual(new Map(read.map((path) => [join(root, path), files[path]])));
  expect(ownedBy(process.getuid() + 1).size).toBe(0);
});
