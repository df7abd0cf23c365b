// systemd's own reading of the drop-in. It is given only files in a temporary folder, and starts nothing.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { GATEWAY, hermesWorld, text } from "./support.ts";

const analyze = which.sync("systemd-analyze", { nothrow: true });

test.runIf(analyze)("systemd-analyze accepts the drop-in, and reads the name back exactly", async () => {
  const p = await hermesWorld([], { socket: null }, { hermesSoul: false });
  const user = `Žofie "Řeřicha" O'Neil 100% %h %z $USER \\`;
  await p.persona("set", "--user", user);
  await p.apply();
  const unit = join(dirname(dirname(p.dropIn)), GATEWAY);
  writeFileSync(unit, "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true\n");
  const verify = (more) =>
    spawnSync(analyze, ["verify", "--man=no", unit], { env: { ...p.env, ...more }, encoding: "utf8" });

  expect(verify()).toMatchObject({ status: 0, stderr: "" });
  expect(verify({ SYSTEMD_LOG_LEVEL: "debug" }).stdout).toContain(`Environment: T3CODE_ACTING_FOR=${user}\n`);
  writeFileSync(p.dropIn, text(p.dropIn).replaceAll("%%", "%"));
  expect(verify().stderr).toContain("steadyhand-persona.conf");
});
