// hook, where the command line's parser has read it. The entry answers a harness's own call without that parser.

import { enterHook } from "./hook-entry.ts";

export function hook(harness: string): Promise<void> {
  return enterHook(harness, () => import("./hook-with-claim.ts"));
}
