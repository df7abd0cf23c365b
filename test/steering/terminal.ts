// Runs a shell line on a pseudo-terminal, in a world, with `steadyhand` standing for the built CLI.

import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import which from "which";
import { CLI, until } from "../support/world.ts";

export const DOWN = "\x1b[B";
export const ENTER = "\r";

/** Python's `pty` is the same on Linux and macOS, which `script` is not. */
const ON_PTY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

export function terminal(w, line, env = {}, columns = 200) {
  const [python, stty] = ["python3", "stty"].map((name) => which.sync(name));
  const shell = `${stty} cols ${columns} rows 60; steadyhand() { node '${CLI}' "$@"; }; ${line}`;
  const inWorld = Object.entries({ ...w.env, TERM: "xterm", TMPDIR: w.root, ...env }).map((pair) => pair.join("="));
  const child = spawn(python, ["-c", ON_PTY, "env", "-i", ...inWorld, "sh", "-c", shell], {
    cwd: w.repo,
    env: { ...process.env, TEST_WORLD: w.env.TEST_WORLD },
  });
  let raw = "";
  let read = 0;
  let closed = false;
  child.stdout.setEncoding("utf8").on("data", (text) => {
    raw += text;
  });
  const exited = new Promise((resolve) =>
    child.on("close", (code) => {
      closed = true;
      resolve(code);
    }),
  );
  return {
    exited,
    type: (keys) => child.stdin.write(keys),
    /** Waits for `text` after what was last seen, and gives all up to it. */
    sees: (text) =>
      until(() => {
        const screen = stripVTControlCharacters(raw);
        const at = screen.indexOf(text, read);
        if (at < 0 && closed) throw new Error(`The terminal closed without showing "${text}":\n${screen}`);
        if (at < 0) return null;
        const seen = screen.slice(read, at + text.length);
        read = at + text.length;
        return seen;
      }),
    /** As when its window is closed: all that still runs on it is hung up on. */
    close() {
      child.kill("SIGKILL");
      return exited;
    },
  };
}
