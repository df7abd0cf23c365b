// Where a goal's owner works: its checkout and its session, both kept from one turn to the next.

import type { Checkout, SavedFiles } from "../../checkouts/held-checkout.ts";
import { keepUnsaved } from "../../checkouts/saving/unsaved.ts";
import { baseOf, headOf } from "../../core/goal/commits.ts";
import type { Goal, LeftOut, Plan } from "../../core/plan/state.ts";
import {
  type CheckoutContext,
  type CommandContext,
  prepareForAgent,
  reservationOf,
  setUp,
  takeSharedCheckout,
} from "../checkouts.ts";
import type { Uses } from "../context.ts";
import type { RoleSession } from "./role-session.ts";

type WorkspaceContext = CheckoutContext & CommandContext & Uses<"secrets">;

interface Held {
  reservedFor: string;
  checkout: Checkout;
  /** Whether this holder has seen to its files and its setup. */
  isPrepared?: boolean;
  unsaved?: LeftOut[];
}

export class OwnerWorkspace {
  session: RoleSession | null = null;
  readonly #context: WorkspaceContext;
  #held: Held | null = null;

  constructor(context: WorkspaceContext) {
    this.#context = context;
  }

  /** Null until it is held. */
  get checkout(): Checkout | null {
    return this.#held?.checkout ?? null;
  }

  /** The files as the owner left them where they can be had safely, and otherwise its last snapshot. */
  async hold(plan: Plan, goal: Goal): Promise<Held> {
    const reservedFor = reservationOf(plan, goal);
    if (this.#held && this.#held.reservedFor !== reservedFor) await this.release({ unreserve: true });
    const checkout =
      this.#held?.checkout ?? (await takeSharedCheckout(this.#context, plan, { purpose: "work", reservedFor }));
    this.#held ??= { reservedFor, checkout };
    const base = baseOf(plan, goal);
    const version = goal.formattedAs ? `${base} ${goal.formattedAs}` : base;
    // A setup that fails here is the owner's to mend. The checks will tell it so.
    if (!checkout.holds(version)) {
      this.#held.isPrepared = false;
      const wanted = { head: base, files: headOf(plan, goal), version, isUnfinished: goal.snapshot !== null };
      await prepareForAgent(this.#context, plan, checkout, wanted);
    } else if (!this.#held.isPrepared) {
      await setUp(this.#context, plan, checkout); // the last try may have ended before it got to that
    }
    this.#held.isPrepared = true;
    return this.#held;
  }

  /** Saves the owner's files. What a predecessor's checkout has beyond its last snapshot is kept, and left out. */
  async save(plan: Plan, goal: Goal): Promise<SavedFiles> {
    const { home, mirror, secrets } = this.#context;
    const held = await this.hold(plan, goal);
    held.unsaved ??= await keepUnsaved({
      home,
      mirror,
      plan: plan.id,
      reservedFor: held.reservedFor,
      except: held.checkout.path,
    });
    const saved = await held.checkout.snapshot(baseOf(plan, goal), secrets, plan.settings.limits.checkSeconds * 1000);
    return { ...saved, leftOut: [...held.unsaved, ...saved.leftOut] };
  }

  async closeSession(): Promise<void> {
    await this.session?.session.close();
    this.session = null;
  }

  async release(options: { unreserve: boolean }): Promise<void> {
    await this.closeSession();
    await this.#held?.checkout.release(options);
    this.#held = null;
  }
}
