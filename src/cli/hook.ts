// hook, where the command line's parser has read it. The entry answers a harness's own call without that parser.

import { gateHook } from "./hook-gate.ts";

export function hook(harness: string): Promise<void> {
  return gateHook(harness, () => import("./hook-with-claim.ts"));
}
