// worker: stays, and drives every plan that needs it.

import { currentContext } from "../../app/context.ts";
import { reloadingHost } from "../../app/host.ts";
import { stripControl } from "../../system/text.ts";
import { standBy } from "../../worker/standing.ts";
import { dateAndTime } from "../describe.ts";
import { interruptible } from "../interruptible.ts";
import { withStore } from "../with-store.ts";

export function worker(): Promise<void> {
  const context = currentContext();
  const notice = (text: string): void =>
    void process.stdout.write(`${dateAndTime(Date.now())} ${stripControl(text)}\n`);
  return interruptible((stop) =>
    withStore(context, { create: true, keepWaiting: () => !stop.aborted }, async (store) => {
      const currentHost = reloadingHost(context, store, notice);
      notice(`Standing by, for up to ${currentHost().room.goals} goals at once.`);
      await standBy(currentHost, stop);
    }),
  );
}
