// Checkouts that are made for the user. They lie outside every plan's pool, so no agent or check gets one and `clean`
// sees none. Once one has been handed over, steadyhand never writes to it again.

import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Failure } from "../core/errors.ts";
import { writeRef } from "../git/git-dir.ts";
import { listIfThere, lstatOrNull, remove } from "../system/files.ts";
import { withLock } from "../system/lock.ts";
import type { Environment } from "../system/processes.ts";
import { type CheckoutLocation, checkoutEnvironment } from "./environment.ts";
import { Folder } from "./folder.ts";
import { Checkout, type CheckoutSettings } from "./held-checkout.ts";
import { openedFolder, openedName, subjectOf } from "./opened-paths.ts";
import { takeSlot } from "./ports.ts";

export interface OpenRequest extends CheckoutSettings {
  home: string;
  plan: string;
  /** What it is a checkout of. Each commit of that gets a folder of its own. */
  subject: string;
  commit: string;
  signal: AbortSignal;
}

export interface OpenedCheckout {
  path: string;
  /** It was there already, and is as the user left it. */
  reused: boolean;
  /** The folders of the subject's other commits. */
  others: string[];
}

/** `fill` places the files and runs setup. If it rejects or is killed, the next call starts again. */
export function openCheckout(
  request: OpenRequest,
  fill: (checkout: Checkout) => Promise<void>,
): Promise<OpenedCheckout> {
  const { home, plan, subject, commit, signal } = request;
  const parent = openedFolder(home, plan);
  const folder = new Folder(join(parent, openedName(subject, commit)));
  return withLock(join(parent, ".lock"), signal, async () => {
    const others = (await listIfThere(parent))
      .filter((name) => subjectOf(name) === subject)
      .map((name) => join(parent, name))
      .filter((path) => path !== folder.path);
    // A record that still names a holder is the only proof that the user never got this folder.
    const maker = (await folder.readState())?.holder;
    const reused = !maker && lstatOrNull(folder.path) !== null;
    if (maker && !(await folder.recoverFrom(maker))) {
      throw new Failure("SETUP_FAILED", `An earlier setup still runs in ${folder.path}. End it, and try again.`);
    }
    if (!reused) await make(request, folder, fill);
    return { path: folder.path, reused, others };
  });
}

async function make(
  { mirror, commit, copy, subfolder, env }: OpenRequest,
  folder: Folder,
  fill: (checkout: Checkout) => Promise<void>,
): Promise<void> {
  // The checkout borrows the mirror's objects, and may outlive the plan's own refs.
  await writeRef(mirror.path, `refs/opened/${commit}`, commit);
  await mkdir(folder.scratch, { recursive: true });
  const state = { holder: mirror.holder, tenant: null, order: 0, fresh: false, placed: null };
  await folder.writeState(state);
  for (const path of [folder.installedFile, folder.scratch, folder.path]) await remove(path);
  await withEnvironment(env, { checkout: folder.path, subfolder, repository: mirror.repo.path }, async (within) => {
    const checkout = new Checkout({ mirror, copy, subfolder, env: within }, folder, state, []);
    await fill(checkout);
    await checkout.release();
  });
}

/** Gives `work` what a check would get in that checkout, with a slot and a port that are its own while it lasts. */
export async function withEnvironment<T>(
  env: Environment,
  where: Omit<CheckoutLocation, "slot" | "port">,
  work: (env: Environment) => Promise<T>,
): Promise<T> {
  const slot = await takeSlot(where.checkout);
  try {
    return await work(checkoutEnvironment(env, { ...where, slot: slot.number, port: slot.port }));
  } finally {
    slot.release();
  }
}
