// Stores the `attachments` of an owner's report.

import { homedir } from "node:os";
import { join, relative } from "node:path";
import { ruleAt, standInFor } from "../../confine/policy.ts";
import type { CallOf } from "../../core/goal/tool-schemas.ts";
import { describeNotKept } from "../../core/proof/artifacts.ts";
import {
  badAttachment,
  type OwnersPlaces,
  readAttachments,
  sharedTemporary,
} from "../../proof/artifacts/attachments.ts";
import type { Store } from "../../store/store.ts";
import { realPath } from "../../system/real-path.ts";
import { createMasker } from "../../system/secrets/masking.ts";
import { type ConfineContext, confinementFor, confinementOf, usersFolders, type Workplace } from "../confinement.ts";

/** Gives the call with its `attachedFiles`. Throws BAD_CALL unless every one is kept. */
export async function storeAttachments(
  { store, secrets }: { store: Store; secrets: string[] },
  plan: string,
  call: CallOf<"report">,
  places: OwnersPlaces,
): Promise<CallOf<"report">> {
  if (!call.attachments) return call;
  const { artifacts, contents } = await readAttachments(call.attachments, places, createMasker(secrets));
  const kept = await store.artifacts.add(plan, artifacts, contents);
  if (kept.leftOutCount > 0) throw badAttachment(describeNotKept(kept));
  return { ...call, attachedFiles: kept.files };
}

/** Call it before the agent starts. The function that it returns takes the time at which the goal's work began. */
export function placesOfOwner(
  context: ConfineContext,
  checkout: Workplace,
  artifacts: string,
): (since: number) => OwnersPlaces {
  const folders = { checkout: realPath(checkout.path), own: [artifacts] };
  return (since) => {
    const shared = sharedTemporary(since, [context.home, context.env.HOME || homedir(), ...usersFolders(context)]);
    const policy = confinementOf(context).name === "bubblewrap" && confinementFor(context, checkout, "check")?.policy;
    if (!policy || ruleAt(policy.rules, realPath("/tmp")).access !== "temporary")
      return { ...folders, temporary: shared };
    // What the owner wrote to its /tmp is in a folder that stands in for that.
    const temporary: OwnersPlaces["temporary"] = (path) => {
      const rule = ruleAt(policy.rules, path);
      const within = realPath(standInFor(policy, rule.path));
      return rule.access === "temporary" ? { path: join(within, relative(rule.path, path)), within } : null;
    };
    return { ...folders, temporary };
  };
}
