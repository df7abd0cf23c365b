// A holder for tests to kill. It leaves a process running, prints that one's pid at the step asked for, and hangs.

import { acquireCheckout } from "../../src/checkouts/pool.ts";
import { openMirror } from "../../src/git/open-mirror.ts";
import { supervise } from "../../src/system/processes.ts";

const { home, repo, base, holder, step } = JSON.parse(process.argv[2] ?? "");
const mirror = openMirror(home, repo, holder);
const checkout = await acquireCheckout({
  home,
  mirror,
  holder,
  plan: "plan",
  purpose: "work",
  reservedFor: "G1",
  copy: [],
  env: {},
});
await checkout.fill({ head: base, version: "v1", author: { name: "Ada", email: "ada@example.com" } });

function hang(): Promise<never> {
  console.log(supervise({ command: "/bin/sleep", args: ["120"], cwd: checkout.path, env: {}, holder }).child.pid);
  return new Promise(() => {});
}

if (step === "setup") await checkout.setUp("install", hang);
await hang();
