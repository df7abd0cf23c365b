// A folder of the pool while one holder has it: filling, setting up, scrubbing and snapshots.
//
// The record on disk is cleared before the files change and written again after, so a kill never leaves half-made
// files looking whole.

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { detectSetup } from "../config/toolchains.ts";
import { Failure } from "../core/errors.ts";
import type { LeftOut } from "../core/plan/state.ts";
import type { Mirror } from "../git/mirror.ts";
import { gatherContents } from "../git/submodules.ts";
import { remove } from "../system/files.ts";
import type { Lock } from "../system/lock.ts";
import type { Environment } from "../system/processes.ts";
import { findCopies } from "./copy.ts";
import { type Filling, fillCheckout } from "./fill.ts";
import { type Filled, type Folder, type FolderState, sourceOf } from "./folder.ts";
import { onlyAsInstalled } from "./install-survey.ts";
import {
  type Installed,
  isGoodFor,
  madeOnTopOf,
  onlyPackages,
  readInstalled,
  type Sources,
  writeInstalled,
} from "./installed.ts";
import { type Inventory, inventoryOf, sweep, takeInventory } from "./inventory.ts";
import { keepInstallSurvey, type SeenInstall } from "./inventory-cache.ts";
import { purposeOf } from "./pools.ts";
import { runCleanSetup } from "./run-setup.ts";
import { digestOf, keepOmissions } from "./saving/omissions.ts";
import { takeSnapshot } from "./saving/snapshot.ts";
import { withoutSecrets } from "./saving/without-secrets.ts";

export interface SavedFiles {
  tree: string;
  /** Tells these files from those of any other checkout, or of this one once it has been filled again. */
  source: string;
  leftOut: LeftOut[];
}

export interface CheckoutSettings {
  mirror: Mirror;
  copy: string[];
  /** Where setup and checks run, if not at the root. */
  subfolder?: string;
  env: Environment;
}

/** What this holder placed, and how the folder looked when it was last ready for use. */
interface Prepared {
  placement: Filling;
  sources: Sources;
  /** Made when it is asked for, since that takes long in a large repository and is seldom needed. */
  inventory(): Inventory;
  /** The folders that an earlier setup made, as the filling found them. Null if there are none, or setup has run since. */
  install: SeenInstall | null;
}

/** What setup depends on outside the checkout. */
export type SetupTerms = Pick<Installed, "conditions" | "occasion">;

const THROWN_AWAY = ["check", "review"];

export class Checkout {
  readonly path: string;
  readonly privateFolder: string;
  readonly env: Environment;
  readonly #settings: CheckoutSettings;
  readonly #folder: Folder;
  readonly #locks: Lock[];
  #state: FolderState;
  /** What the disk has of the state. Null while that is not known. */
  #recorded: FolderState | null;
  #prepared: Prepared | null = null;
  #repeatSetup: (() => Promise<unknown>) | null = null;
  #released: Promise<void> | null = null;

  constructor(settings: CheckoutSettings, folder: Folder, state: FolderState, locks: Lock[]) {
    this.path = folder.path;
    this.privateFolder = folder.privateFolder;
    this.env = settings.env;
    this.#settings = settings;
    this.#folder = folder;
    this.#locks = locks;
    this.#state = this.#recorded = state;
  }

  /** True if it was filled with that `version` under this reservation, and is as the last holder left it. */
  holds(version: string): boolean {
    const { tenant, placed } = this.#state;
    return tenant !== null && placed?.version === version && !placed.settingUp;
  }

  /** The paths of the submodules that this holder's last fill could not get. */
  get emptySubmodules(): string[] {
    return this.#prepared?.sources.absent ?? [];
  }

  /** False if all that setup made here depends on the source, and so is made anew for each commit. */
  async doesSetupLast(): Promise<boolean> {
    const installed = await readInstalled(this.#folder);
    return !installed || installed.reuse?.scope === "dependencies" || installed.packages !== undefined;
  }

  /** HEAD is `head`, the files are those of `files`, and nothing else is there but `copy` files and good installs. */
  async fill(placement: Filling): Promise<void> {
    this.#requireHeld();
    this.#repeatSetup = null;
    const { head, files = head, isUnfinished } = placement;
    const { mirror, copy } = this.#settings;
    const contents = await gatherContents(mirror, files, isUnfinished);
    await this.#lay(placement, { ...contents, copies: await findCopies(mirror.repo.path, copy) });
  }

  /**
   * Runs setup through `run`, unless what is installed can be reused. A null `command` is detected; "" is none.
   * Returns the result of a run that failed, else null. Safe on files that an agent has worked on. In a folder
   * that this holder has filled, an install is reused only on the same `terms`.
   */
  async setUp<R extends { ok: boolean }>(
    setting: string | null,
    run: (command: string) => Promise<R>,
    terms: SetupTerms = {},
  ): Promise<R | null> {
    this.#requirePlaced();
    const installed = await readInstalled(this.#folder);
    // Other conditions are not worth the risk that setup writes over what an agent has left here.
    const isAlike = installed?.setting === setting && (installed.conditions === terms.conditions || !this.#prepared);
    const isGood = isAlike && installed.passed && !installed.isPartial && installed.occasion === terms.occasion;
    const failed = isGood
      ? null
      : await this.#install({ setting, ...terms }, run, isAlike ? onlyPackages(installed) : null);
    this.#repeatSetup = failed ? null : () => this.setUp(setting, run, terms);
    return failed;
  }

  /**
   * Back to exactly how `fill` and `setUp` left it. If something that setup made was changed or deleted, that takes
   * running setup again, through the `run` last given, and rejects with SETUP_FAILED if it fails.
   */
  async scrub(): Promise<void> {
    this.#requirePlaced();
    if (!this.#prepared) throw new Failure("INTERNAL", `${this.path} was scrubbed by a holder that did not fill it.`);
    const { placement, sources } = this.#prepared;
    const inventory = this.#prepared.inventory();
    const left = await sweep(this.path, (path, stamp) => inventory.get(path) === stamp);
    if (left.size === inventory.size) return;
    await this.#lay(placement, sources);
    if (await this.#repeatSetup?.()) {
      throw new Failure("SETUP_FAILED", `A check changed what setup made in ${this.path}, and setup then failed.`);
    }
  }

  /** Writes what is there now to the mirror. A copy is kept of what is left out, such as a file that holds a secret. */
  async snapshot(base: string, secrets: readonly string[] = [], filterMs?: number): Promise<SavedFiles> {
    const placed = this.#requirePlaced();
    const taken = await takeSnapshot(this.#settings.mirror, this.#folder, base, placed, filterMs);
    const { tree, omissions } = await withoutSecrets(this.#settings.mirror, base, taken.tree, secrets);
    const kept = digestOf(this.path, taken.omissions);
    const source = sourceOf(this.#folder, placed);
    const keptIn = this.#folder.keptAs(this.#state, source);
    const leftOut = await keepOmissions(this.path, [...omissions, ...taken.omissions], source, keptIn);
    await this.#save({ placed: { ...placed, saved: { files: taken.tree, base }, kept } });
    return { tree, source, leftOut };
  }

  /** Says that nothing but `fill` and `setUp` has been done here, nor will be before the release. */
  markUnused(): void {
    if (this.#prepared?.install) keepInstallSurvey(this.#folder, this.#prepared.install);
  }

  /** With `unreserve`, any goal may get the folder next. Otherwise it stays reserved. Can be called twice. */
  release({ unreserve = false }: { unreserve?: boolean } = {}): Promise<void> {
    if (this.#released) return this.#released.catch(() => {}); // the first caller was given any error
    const { fresh, tenant } = this.#state;
    const left = fresh ? this.#folder.erase() : this.#save({ holder: null, tenant: unreserve ? null : tenant });
    this.#released = left.finally(() => {
      for (const lock of this.#locks) lock.release();
    });
    return this.#released;
  }

  async #lay(placement: Filling, sources: Sources): Promise<Prepared> {
    this.#prepared = null;
    await this.#save({ placed: null });
    const installed = await readInstalled(this.#folder);
    // All that setup made is kept if it can be, and failing that its packages.
    const packages = installed && !installed.isPartial ? onlyPackages(installed) : null;
    const good = [installed, packages]
      .filter((choice) => choice !== null)
      .filter((choice) => isGoodFor(choice, sources));
    const { mirror } = this.#settings;
    const { kept, placed, filters } = await fillCheckout(mirror, this.#folder, placement, sources, good);
    if (!kept) await remove(this.#folder.installedFile);
    else if (kept !== installed) await writeInstalled(this.#folder, kept);
    const install = kept && { survey: onlyAsInstalled(kept, placed), seenAt: performance.now() };
    this.#prepared = { placement, sources, inventory: () => inventoryOf(placed), install };
    const { head, files = head, version = null } = placement;
    const id = randomUUID().slice(0, 8);
    const copied = sources.copies.roots;
    const saved = { files, base: head };
    await this.#save({ placed: { id, version, files, settingUp: false, copied, filters, saved, kept: "" } });
    return this.#prepared;
  }

  /** `packages` are those of an earlier setup that need not be installed again. */
  async #install<R extends { ok: boolean }>(
    wanted: SetupTerms & Pick<Installed, "setting">,
    run: (command: string) => Promise<R>,
    packages: Installed | null,
  ): Promise<R | null> {
    const folder = this.#folder;
    const commandNow = (): string | null => wanted.setting ?? detectSetup(this.path, this.#settings.subfolder);
    const earlier = await readInstalled(folder);
    if (!earlier && !commandNow()) return null;

    let before = await takeInventory(this.path);
    // Where an agent has been at work, setup runs on top of its files, and none of them is deleted or marked as half-made.
    let pristine = this.#prepared && isSame(this.#prepared.inventory(), before) ? this.#prepared : null;
    const hasOnlyPackages = packages && earlier?.isPartial;
    // A refill deletes whatever the record does not list, and so clears away the rest of the earlier setup.
    if (pristine && earlier && !hasOnlyPackages) {
      await (packages ? writeInstalled(folder, packages) : remove(folder.installedFile));
      pristine = await this.#lay(pristine.placement, pristine.sources);
      before = pristine.inventory();
    }
    const command = commandNow();
    if (!command) return null;
    const placed = this.#requirePlaced();
    if (this.#prepared) this.#prepared.install = null;
    let result: R;
    if (pristine) {
      await this.#save({ placed: { ...placed, settingUp: true } });
      const partial = await readInstalled(folder);
      const ran = await runCleanSetup({ root: this.path, sources: pristine.sources, command, before, partial, run });
      result = ran.result;
      await writeInstalled(folder, { ...wanted, command, passed: result.ok, ...ran.record });
      pristine.inventory = () => ran.after;
    } else {
      if (earlier) await writeInstalled(folder, { ...earlier, passed: false });
      result = await run(command);
      const record = madeOnTopOf(earlier, before, await takeInventory(this.path));
      await writeInstalled(folder, { ...wanted, command, passed: result.ok, ...record, reuse: null });
    }
    await this.#save({ placed: { ...placed, settingUp: false } });
    return result.ok ? null : result;
  }

  async #save(change: Partial<FolderState>): Promise<void> {
    this.#requireHeld();
    this.#state = { ...this.#state, ...change };
    // Nobody takes up the files of a check or a review again, so no record of them is flushed to the disk.
    const record = THROWN_AWAY.includes(purposeOf(this.#folder)) ? { ...this.#state, placed: null } : this.#state;
    if (isDeepStrictEqual(record, this.#recorded)) return;
    this.#recorded = null;
    await this.#folder.writeState(record);
    this.#recorded = record;
  }

  #requireHeld(): void {
    if (this.#released) throw new Failure("INTERNAL", `${this.path} was used after its release.`);
  }

  #requirePlaced(): Filled {
    this.#requireHeld();
    if (!this.#state.placed) throw new Failure("INTERNAL", `${this.path} was used before anything was placed in it.`);
    return this.#state.placed;
  }
}

function isSame(one: Inventory, other: Inventory): boolean {
  return one.size === other.size && [...one].every(([path, stamp]) => other.get(path) === stamp);
}
