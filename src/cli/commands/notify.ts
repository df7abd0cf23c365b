// notify test, and the background process that delivers what a command left behind.

import { currentContext } from "../../app/process/context.ts";
import { Failure } from "../../core/errors.ts";
import { deliverMeanwhile, deliverTheRest } from "../../notify/deliver-from-command.ts";
import { type Trial, tryTargets } from "../../notify/test-targets.ts";
import { describeNotYetNotified, oneLine } from "../describe.ts";
import { interruptible } from "../interruptible.ts";
import { type Colors, type Printing, print } from "../output.ts";
import { datedProgressPrinter, progressPrinter } from "../progress.ts";
import { withStore } from "../with-store.ts";

export function test(names: string[], options: Printing): Promise<void> {
  const context = currentContext();
  const notice = (text: string): void => progressPrinter(options)(oneLine(text));
  return interruptible((stop) =>
    withStore(context, { create: false }, async (store) => {
      const targets = await tryTargets(context, store, names, stop);
      stop.throwIfAborted();
      const failed = targets.filter(({ ok }) => !ok).map(({ target }) => target);
      const failure = new Failure(
        "NOTIFY_FAILED",
        `The test did not reach ${failed.join(", ")}. Mend the cause, and try again.`,
      );
      const error = failed.length > 0 ? { code: failure.code, message: failure.message } : undefined;
      print(options, { targets, error }, (_, colors) => targets.map((trial) => describe(trial, colors)).join("\n"));

      const works = (name: string): boolean => targets.some(({ target, ok }) => ok && target === name);
      const finish = await deliverMeanwhile({ context, store, stop, notice }, ({ target }) => works(target));
      const left = await finish();
      if (left.targets.length > 0) notice(describeNotYetNotified(left));
      if (error && !options.json) throw failure;
      if (error) process.exitCode = failure.exitCode;
    }),
  );
}

function describe({ target, type, error, output }: Trial, colors: Colors): string {
  const outcome = oneLine(`${target} (${type}): ${error ?? "sent"}.`);
  return `${error ? colors.red("✗") : colors.green("✓")} ${outcome}${output ? `\n  ${oneLine(output)}` : ""}`;
}

export function deliver(): Promise<void> {
  const context = currentContext();
  const notice = (text: string): void => datedProgressPrinter(process.stdout)(oneLine(text));
  return interruptible((stop) =>
    withStore(context, { create: false, keepWaiting: () => !stop.aborted }, (store) =>
      deliverTheRest({ context, store, stop, notice }),
    ),
  );
}
