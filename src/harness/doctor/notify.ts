// doctor's check of notifications. It sends nothing.

import type { Context } from "../../app/process/context.ts";
import { describeUndelivered } from "../../notify/rules/undelivered.ts";
import { loadSettings } from "../../notify/settings.ts";
import { obstacleTo } from "../../notify/targets.ts";
import { type Finding, ok, warning } from "./finding.ts";
import { withStore } from "./machine.ts";

export async function checkNotify(context: Context): Promise<Finding[]> {
  const { targets } = loadSettings(context.home);
  const unreachable = [...targets].flatMap(([name, target]) => {
    const obstacle = obstacleTo(target, context.env);
    const fix = target.urlEnv ? `Set ${target.urlEnv} to the webhook's address.` : "Install notify-send (libnotify).";
    return obstacle ? warning(`${name} cannot be notified from here: ${obstacle}.`, fix) : [];
  });
  const undelivered = await withStore(context, ({ outbox }) => outbox.undelivered());
  const owed = describeUndelivered(
    undelivered.filter(({ target }) => targets.has(target)),
    (at) => new Date(at).toTimeString().slice(0, 5),
  ).map(({ message, fix }) => (fix ? warning(message, fix) : ok(message)));
  const found = [...unreachable, ...owed];
  return found.length > 0 ? found : [ok(`Nothing is waiting for ${[...targets.keys()].join(", ")}.`)];
}
