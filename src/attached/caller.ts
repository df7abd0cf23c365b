// The session behind one `steadyhand mcp`: which plan, goal and session a call means when it does not name them.

import { newSessionId } from "../app/chats/open-chat.ts";
import { type Context, findPlan } from "../app/process/context.ts";
import { Failure, hasCode } from "../core/errors.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import type { Goal, Plan } from "../core/plan/state.ts";
import type { Store } from "../store/store.ts";
import { isPartyTo } from "./claims.ts";
import type { AttachedGoal } from "./work.ts";

interface CallTarget {
  plan?: string;
  goal?: string;
  session?: string;
}

export class Caller {
  /** The plan, goal and session of the latest calls, which are the defaults for the next. */
  last: CallTarget = {};
  readonly #context: Context;
  readonly #store: Store;

  constructor(context: Context, store: Store) {
    this.#context = context;
    this.#store = store;
  }

  /** The plan that a call means. */
  async plan({ plan }: CallTarget): Promise<Plan> {
    return (await findPlan(this.#context, this.#store, plan ?? this.last.plan)).plan;
  }

  /** A session is stored when it first claims, which is what shows it in the workspace. */
  async sessionForClaim(plan: Plan, given: string | undefined, agent: string): Promise<string> {
    const id = given ?? this.last.session ?? newSessionId();
    const isDelegate = plan.goals.some((goal) => isPartyTo(goal, id));
    const stored = await this.#store.sessions
      .read(id)
      .catch((error: unknown) => (hasCode(error, "NO_SESSION") ? null : Promise.reject(error)));
    if (given !== undefined && !isDelegate && stored?.session.mode !== "attached") {
      throw new Failure(
        "NO_SESSION",
        `"${given}" is no attached session, and no delegate of this plan. Leave \`session\` out.`,
      );
    }
    const { repo, author, base, settings } = plan;
    if ((!stored || stored.session.deleted) && !isDelegate)
      await this.#store.sessions.create({ id, mode: "attached", agent, repo, author, base, settings });
    this.last.session = id;
    return id;
  }

  /** For a call that needs a goal which the session holds. */
  async heldGoal(args: CallTarget): Promise<{ attached: AttachedGoal; held: Goal }> {
    const plan = await this.plan(args);
    const session = args.session ?? this.last.session;
    const named = args.goal ?? plan.goals.find((goal) => isPartyTo(goal, session))?.id ?? this.last.goal;
    if (!session || !named)
      throw new Failure(
        "BAD_CALL",
        "You hold no goal. Call `claim` first, or give the `session` that a hook told you.",
      );
    const held = goalOf(plan, named);
    this.last = { plan: plan.id, goal: held.id, session };
    return { held, attached: this.attachedGoal(plan.id, held.id, session) };
  }

  attachedGoal(plan: string, goal: string, session: string): AttachedGoal {
    return { context: this.#context, store: this.#store, plan, goal, session };
  }
}
