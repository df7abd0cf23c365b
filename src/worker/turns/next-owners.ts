// Starts the program of the next goal's owner while the goal before it takes its last step, in the checkout that it
// will get from that goal.
//
// The program is told nothing until its turn, so it costs no token. Nothing rests on it: if anything has changed by
// then, it is ended and another is started as usual.

import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Checkout } from "../../checkouts/held-checkout.ts";
import { isInstall } from "../../checkouts/installed.ts";
import { stampAt, takeInventory } from "../../checkouts/inventory.ts";
import { hasCode, isAbort } from "../../core/errors.ts";
import { goalAfter } from "../../core/plan/next.ts";
import type { Goal, Plan } from "../../core/plan/state.ts";
import { listIfThere, lstatOrNull } from "../../system/files.ts";
import { agentChooser, agentNamed } from "../logins/choose-agent.ts";
import { type RoleSessionRequest, type StartContext, type StartedProgram, startProgram } from "./role-session.ts";

interface Waiting {
  /** The goal that has the checkout now. */
  after: string;
  /** Null if none was started. */
  started: Promise<{ program: StartedProgram; circumstances: unknown } | null>;
}

/** Those of one plan. */
export class NextOwners {
  readonly #context: StartContext;
  /** By the goal that each is for. */
  readonly #waiting = new Map<string, Waiting>();
  #ending: Promise<unknown> = Promise.resolve();

  constructor(context: StartContext) {
    this.#context = context;
  }

  /** `checkout` is that of `goal`'s owner. */
  startAfter(plan: Plan, goal: Goal, checkout: Checkout): void {
    const next = goalAfter(plan, goal);
    if (!next || this.#waiting.has(next.id)) return;
    this.#waiting.set(next.id, { after: goal.id, started: this.#start(plan, next, checkout).catch(() => null) });
  }

  async #start(plan: Plan, goal: Goal, checkout: Checkout): Waiting["started"] {
    const choice = await agentChooser(this.#context, plan)(goal, "owner");
    if ("wait" in choice || agentNamed(this.#context, choice.agent)?.preset?.needsFilledCheckout) return null;
    const request: RoleSessionRequest = { role: "owner", agent: choice.agent, checkout, resume: null };
    const circumstances = await circumstancesOf(request);
    return { program: await startProgram(this.#context, plan, goal.id, request), circumstances };
  }

  /** A waiting program may be writing in a folder that `fill` deletes. If `fill` fails, it is tried again without them. */
  async fillAround<T>(fill: () => Promise<T>): Promise<T> {
    const mayHinder = this.#waiting.size > 0;
    try {
      return await fill();
    } catch (error) {
      if (!mayHinder || isAbort(error) || hasCode(error, "SETUP_FAILED")) throw error;
      await this.end(() => true);
      return fill();
    }
  }

  /** Null unless the goal's program is waiting, and is just what this request would start. */
  async take(goal: string, request: RoleSessionRequest): Promise<StartedProgram | null> {
    const waiting = this.#waiting.get(goal);
    this.#waiting.delete(goal);
    const started = await waiting?.started;
    if (!started) return null;
    const now = await circumstancesOf(request).catch(() => null);
    if (started.program.isUsable() && isDeepStrictEqual(started.circumstances, now)) return started.program;
    await started.program.cancel();
    return null;
  }

  /** Resolves once those programs have gone, and all that were ended before. */
  async end(which: (goal: string, after: string) => boolean): Promise<void> {
    for (const [goal, { after, started }] of this.#waiting) {
      if (!which(goal, after)) continue;
      this.#waiting.delete(goal);
      this.#ending = Promise.all([this.#ending, started.then((found) => found?.program.cancel())]);
    }
    await this.#ending;
  }
}

/**
 * What a program may have taken in as it started. Some read their settings then, from the top of their folder or from
 * anywhere in a hidden folder there, and one may run from the folder's own install.
 */
async function circumstancesOf({ agent, resume, checkout: { path, env } }: RoleSessionRequest): Promise<unknown> {
  const stamps = new Map<string, string | null>();
  for (const name of (await listIfThere(path)).filter((name) => name !== ".git")) {
    const entry = join(path, name);
    stamps.set(entry, stampAt(entry));
    if (isInstall(name)) {
      for (const inner of await listIfThere(entry)) stamps.set(join(entry, inner), stampAt(join(entry, inner)));
    } else if (name.startsWith(".") && lstatOrNull(entry)?.isDirectory()) {
      for (const [inner, stamp] of await takeInventory(entry)) stamps.set(join(entry, inner), stamp);
    }
  }
  return { agent, resume, path, env, stamps };
}
