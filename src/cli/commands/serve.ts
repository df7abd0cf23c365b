// serve: the workspace in a browser, with a worker.

import { type Context, currentContext } from "../../app/process/context.ts";
import { serveQueues } from "../../delivery/items/serve-queues.ts";
import { serveDiscord } from "../../discord/serve.ts";
import { type Serving, serveWorkspace } from "../../http/server.ts";
import { tokenPath } from "../../http/token.ts";
import { keepDelivering } from "../../notify/deliver.ts";
import { keepPersonaApplied } from "../../persona/keep-applied.ts";
import { toJson } from "../../system/text.ts";
import { runUntilStopped } from "../long-running.ts";
import { type Printing, progressStream } from "../output.ts";
import { progressPrinter } from "../progress.ts";

interface ServeOptions extends Printing, Serving {
  clone?: string[];
  /** The page to link to. */
  path?: string;
}

export function serve(options: ServeOptions): Promise<void> {
  return serveFrom(currentContext(), options);
}

export function serveFrom(context: Context, options: ServeOptions): Promise<void> {
  const { host, path = "/" } = options;
  const say = progressPrinter(options);
  const tokenFile = tokenPath(context.home);
  const listening = ({ url, token }: { url: string; token: string }): void => {
    if (options.json) process.stdout.write(`${toJson({ url, tokenFile })}\n`);
    // Output that is not a terminal's may be a log, which is no place for the token.
    else if (process.stdout.isTTY) say(`Open ${url}${path}#token=${token}`);
    else say(`Open ${url}${path} and enter the token in ${tokenFile}`);
    if (!/^(127\.|localhost$|::1$)/.test(host))
      say("It listens beyond this machine, without encryption. Whoever has the token can run commands as you.");
  };
  return runUntilStopped(
    context,
    { drainsOn: ["SIGUSR2"], chats: true, clone: options.clone, output: progressStream(options) },
    async (runtime) => {
      listening(await serveWorkspace(runtime, options));
      const { progress: notice } = runtime.host();
      return [
        keepDelivering({ ...runtime, notice }),
        serveDiscord(runtime),
        keepPersonaApplied(runtime),
        serveQueues(runtime),
      ];
    },
  );
}
