// The service as a systemd user unit.

import { join } from "node:path";
import type { Context } from "../app/process/context.ts";
import { Failure } from "../core/errors.ts";
import { runProgram } from "../system/run-program.ts";
import { showUnit, systemctl, userUnitFolder } from "../system/systemd.ts";
import { ANSWER_SECONDS, type Definition, type Manager, requireSuccess, STOP_SECONDS } from "./manager.ts";
import { environmentLine, execValue, unitText } from "./rules/unit-syntax.ts";

const UNIT = "steadyhand.service";
const FIX = "Mend that, and run this command again.";

// systemd takes no quote in a program's path, so the launcher is an argument. `serve` ends its agents itself, so only it
// gets the first signal, and a check that runs out of memory does not take it along.
function render({ description, launcher, home, path }: Definition, mark: string): string {
  return `# ${mark}
[Unit]
Description=${unitText(description)}
StartLimitIntervalSec=0

[Service]
ExecStart=${execValue("/bin/sh", [launcher])}
${environmentLine("STEADYHAND_HOME", home)}
${environmentLine("PATH", path)}
Restart=always
RestartSec=5
KillMode=mixed
OOMPolicy=continue
TimeoutStopSec=${STOP_SECONDS}
SyslogIdentifier=steadyhand

[Install]
WantedBy=default.target
`;
}

export function systemd({ env }: Context): Manager {
  const run = async (args: string[]): Promise<void> => requireSuccess(await systemctl(env, args), FIX);
  const loginctl = (verb: string, ...more: string[]): ReturnType<typeof runProgram> =>
    runProgram("loginctl", ["--no-ask-password", verb, String(process.getuid?.()), ...more], env, ANSWER_SECONDS);
  const lingers = async (): Promise<boolean | null> => {
    const answer = /^Linger=(yes|no)$/m.exec((await loginctl("show-user", "--property=Linger")).stdout);
    return answer && answer[1] === "yes";
  };
  return {
    name: "systemd",
    file: join(userUnitFolder(env), UNIT),
    logs: `journalctl --user -u ${UNIT}`,
    render,
    async look(): ReturnType<Manager["look"]> {
      const shown = await showUnit(env, UNIT, ["MainPID", "UnitFileState"], ANSWER_SECONDS);
      if ("failure" in shown) {
        const fix =
          "It needs a systemd user session: log in directly, not through su, or run `steadyhand serve` yourself.";
        throw new Failure("SERVICE_FAILED", `${shown.failure}. ${fix}`);
      }
      const { MainPID, UnitFileState } = shown.properties;
      return { pid: Number(MainPID) || null, enabled: UnitFileState === "enabled" };
    },
    async enable(): Promise<void> {
      await run(["daemon-reload"]);
      await run(["enable", UNIT]);
    },
    restart: () => run(["restart", UNIT]),
    async remove(removeFile): Promise<void> {
      await run(["disable", "--now", UNIT]);
      await removeFile();
      await run(["daemon-reload"]);
    },
    async lingers(turnOn): Promise<boolean | null> {
      const before = await lingers();
      return before || !turnOn ? before : loginctl("enable-linger").then(lingers);
    },
  };
}
