// The service as a launchd agent.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "plist";
import type { Context } from "../app/process/context.ts";
import { Failure } from "../core/errors.ts";
import { shellWord } from "../core/words.ts";
import { LAUNCHD_LABEL, launchAgentFile } from "../system/launchd.ts";
import { type ProgramResult, runProgram } from "../system/run-program.ts";
import { ANSWER_SECONDS, type Definition, type Manager, requireSuccess, STOP_SECONDS } from "./manager.ts";

const NO_SUCH_SERVICE = 113;
const FIX = "Mend that, and run this command again. It needs you to be logged in at the Mac's own screen.";

function logOf(home: string): string {
  return join(home, "logs", "service.launchd.log");
}

function render({ launcher, home, path }: Definition, mark: string): string {
  const list = build({
    Label: LAUNCHD_LABEL,
    ProgramArguments: ["/bin/sh", launcher],
    EnvironmentVariables: { STEADYHAND_HOME: home, PATH: path },
    RunAtLoad: true,
    KeepAlive: true,
    ExitTimeOut: STOP_SECONDS,
    // Otherwise macOS throttles the agents and the checks.
    ProcessType: "Interactive",
    StandardErrorPath: logOf(home),
  });
  return `${list}\n<!-- ${mark} -->\n`;
}

export function launchd({ env, home }: Context): Manager {
  const domain = `gui/${process.getuid?.()}`;
  const service = `${domain}/${LAUNCHD_LABEL}`;
  const file = launchAgentFile(env);
  const launchctl = (args: string[], seconds = ANSWER_SECONDS): Promise<ProgramResult> =>
    runProgram("launchctl", args, env, seconds);
  /** Null if it is not loaded. */
  const print = async (): Promise<string | null> => {
    const ran = await launchctl(["print", service]);
    if (ran.code === NO_SUCH_SERVICE) return null;
    requireSuccess(ran, FIX);
    return ran.stdout;
  };
  // `bootout` may answer before the service is gone, and until then `bootstrap` is refused.
  const unload = async (): Promise<void> => {
    if ((await print()) === null) return;
    const { failure } = await launchctl(["bootout", service], 2 * STOP_SECONDS);
    const limit = AbortSignal.timeout(failure ? 1000 : (STOP_SECONDS + ANSWER_SECONDS) * 1000);
    while ((await print()) !== null) {
      if (limit.aborted) throw new Failure("SERVICE_FAILED", `${failure ?? `launchd still has ${service}`}. ${FIX}`);
      await sleep(200);
    }
  };
  return {
    name: "launchd",
    file,
    logs: `tail ${shellWord(logOf(home))}`,
    render,
    async look(): ReturnType<Manager["look"]> {
      const printed = await print();
      return { pid: Number(/^\s*pid = (\d+)$/m.exec(printed ?? "")?.[1]) || null, enabled: printed !== null };
    },
    enable: async () => requireSuccess(await launchctl(["enable", service]), FIX),
    async restart(): Promise<void> {
      await unload(); // only `bootstrap` reads the file
      requireSuccess(await launchctl(["bootstrap", domain, file]), FIX);
    },
    remove: (removeFile) => unload().then(removeFile),
    lingers: async () => false,
  };
}
