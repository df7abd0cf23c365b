// Keeps the machine from sleeping while work runs.

import which from "which";
import { type Environment, supervise } from "./processes.ts";

/** Each runs `cat` on a pipe of ours, so it lets go when this process ends, however that happens. */
const INHIBITORS = {
  caffeinate: ["-i", "-s", "cat"],
  "systemd-inhibit": ["--what=idle:sleep", "--who=steadyhand", "--why=Agents are at work", "cat"],
};

/** `failed` is called with why it is not possible. Returns the function that lets the machine sleep again. */
export function keepAwake(env: Environment, holder: string, failed: (why: string) => void): () => Promise<unknown> {
  const found = Object.entries(INHIBITORS).find(
    ([name]) => env.PATH && which.sync(name, { path: env.PATH, nothrow: true }),
  );
  if (!found) {
    failed("neither caffeinate nor systemd-inhibit is on PATH");
    return async () => {};
  }
  const [command, args] = found;
  const { child, end } = supervise({ command, args, cwd: "/", env, holder });
  let said = "";
  let ending = false;
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    said = (said + text).slice(0, 200);
  });
  // Not at its exit, which can come before all of its error output is read.
  child.once("close", () => ending || failed(`${command} stopped${said && `: ${said.trim()}`}`));
  return () => {
    ending = true;
    return end();
  };
}
