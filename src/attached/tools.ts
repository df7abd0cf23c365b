// The tools of `steadyhand mcp`, through which the user's own session plans and works.

import * as z from "zod";
import { newSessionId } from "../app/chats/open-chat.ts";
import { type PreparedPlan, preparePlan, storePlan } from "../app/plans/create-plan.ts";
import { runInBackground } from "../app/plans/run-plan.ts";
import { askedBy, type Context } from "../app/process/context.ts";
import { maskOrRefuseAttachedCall, secretsFor } from "../app/process/host.ts";
import { decodeBrief } from "../brief/decode.ts";
import { Failure } from "../core/errors.ts";
import { describeParty, notActive } from "../core/goal/attached-claims.ts";
import { TOOLS } from "../core/goal/tool-schemas.ts";
import { goalOf, liveGoals } from "../core/plan/find-goals.ts";
import type { Plan } from "../core/plan/state.ts";
import { viewPlan } from "../core/views/status.ts";
import { bullets, paragraphs, withSpaces } from "../core/words.ts";
import { openMirror } from "../git/open-mirror.ts";
import type { Store } from "../store/store.ts";
import { withTimeLimit } from "../system/time-limits.ts";
import { attachedPrompt } from "../worker/prompts/render.ts";
import { Caller } from "./caller.ts";
import { isPartyTo, sessionIdSentence } from "./claims.ts";
import { describeNextStep, describeOutcome, freeGoals } from "./outcome.ts";
import { takePendingMessages } from "./pending-messages.ts";
import { type AttachedGoal, awaitOutcome, claimGoal, commitAction, leaveGoal, reportWork } from "./work.ts";

export interface AttachedTool {
  description: string;
  input: z.ZodObject;
  run(args: never, signal: AbortSignal): Promise<string>;
}

/** Less than the minute after which Codex gives up on a tool. */
const WAIT_SECONDS = 50;

const name = z.string().trim().min(1).max(200);
const TARGET_ARGUMENTS = {
  plan: name.optional().describe("Default: the plan that you work on, or this repository's newest."),
  goal: name.optional().describe("Default: the goal that you hold."),
  session: name.optional().describe("Your steadyhand session, if a hook or your delegator told you one."),
};

function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  run: (args: z.infer<z.ZodObject<Shape>>, signal: AbortSignal) => Promise<string>,
): AttachedTool {
  return { description, input: z.object(shape), run };
}

export function attachedTools(
  context: Context,
  store: Store,
  ownHarness: string | undefined,
): Record<string, AttachedTool> {
  const caller = new Caller(context, store);
  return {
    plan: tool(
      "Make a plan in this repository, starting from HEAD. Nothing works on it until you claim a goal or hand it off.",
      {
        brief: z
          .string()
          .describe(
            "Markdown: `## Goal: Title` headings, each with criteria as list items that end in Check: `command`.",
          ),
      },
      async ({ brief }) => {
        const prepared = await preparePlan(context, {
          text: decodeBrief(Buffer.from(brief), "brief"),
          source: "brief",
        });
        if (prepared.outline.goals.length === 0)
          throw new Failure("BAD_BRIEF", "The brief has no goal. Give each a heading: ## Goal: Title");
        await requireStorableChecks(context, prepared);
        const plan = await storePlan(context, store, { ...prepared, attended: true }, false);
        caller.last = { plan: plan.id, session: caller.last.session };
        return paragraphs(
          `Made the plan ${plan.id}, for the branch ${plan.branch.name}.`,
          plan.settings.folder &&
            `${plan.settings.folder}/steadyhand.json counts, so setup and checks run in that folder.`,
          prepared.dirty &&
            "The checkout has uncommitted changes. They are not part of the plan, and its checks run without them.",
          describeGoals(plan),
          describeNextStep(plan),
        );
      },
    ),
    status: tool(
      "Where a plan and its goals stand.",
      {
        ...TARGET_ARGUMENTS,
        wait: z.boolean().optional().describe("First wait for the checks or the review of your goal."),
      },
      async (args, signal) => {
        const id = (await caller.plan(args)).id;
        const goal = args.goal ?? (id === caller.last.plan ? caller.last.goal : undefined);
        const session = args.session ?? caller.last.session;
        const attached = caller.attachedGoal(id, goal ?? "", session ?? "");
        const outcome = goal && (await outcomeOf(attached, args.wait ? signal : AbortSignal.abort()));
        const { plan, revision, driven } = await store.plans.read(id);
        const held = plan.goals.find((each) => isPartyTo(each, session));
        if (held && session) await store.plans.attached(id, held.id, session, { kind: "introduce", told: {} });
        const { status, questions } = viewPlan({ plan, revision, driven });
        const asked = questions
          .filter((question) => !goal || question.goal !== goal)
          .map(({ text, command }) => `${text}\nThe user answers with: ${command}`);
        return paragraphs(
          `Plan ${id} (${plan.title}): ${status}.`,
          describeGoals(plan),
          ...asked,
          outcome || describeNextStep(plan),
        );
      },
    ),
    claim: tool(
      "Take a goal, and get its criteria. Call it before you change a file: only changes from then on are the goal's work.",
      {
        ...TARGET_ARGUMENTS,
        goal: name.optional().describe("Default: the goal that you hold, or else the first that is free."),
        model: name.optional().describe("Your model's name, for the record."),
        force: z.boolean().optional().describe("Take it from a live holder. Only if the user says so."),
        include: z
          .array(z.string().min(1).max(4096))
          .max(200)
          .optional()
          .describe(
            "Files, from the repository's root, that count as the goal's work whole, with their changes from before the claim. Only if the user agrees.",
          ),
      },
      async (args, signal) => {
        const plan = await caller.plan(args);
        const session = await caller.sessionForClaim(plan, args.session, ownHarness ?? "attached");
        const own = plan.goals.find((each) => isPartyTo(each, session));
        const goal = args.goal
          ? goalOf(plan, args.goal)
          : (own ?? freeGoals(plan)[0] ?? plan.goals.find(({ attachment }) => attachment?.holder));
        if (!goal) throw new Failure("WRONG_STATE", `Plan ${plan.id} has no goal to claim. ${describeNextStep(plan)}`);
        const attached = caller.attachedGoal(plan.id, goal.id, session);
        const told = { ...(ownHarness && { harness: ownHarness }), ...(args.model && { model: args.model }) };
        const request = { told, force: args.force === true, include: args.include ?? [] };
        const claimed = await withTimeLimit(WAIT_SECONDS / 2, signal, (limited) =>
          claimGoal(attached, request, limited),
        );
        caller.last = { plan: plan.id, goal: goal.id, session };
        return paragraphs(
          sessionIdSentence(session),
          claimed.warnings,
          await attachedPrompt({ store }, claimed.plan, goalOf(claimed.plan, goal.id)),
        );
      },
    ),
    report: tool(
      "Say where your work on the goal stands. steadyhand runs the checks itself, has the work reviewed, and tells you.",
      { ...TOOLS.report.input.shape, ...TARGET_ARGUMENTS },
      async ({ plan, goal, session, ...said }, signal) => {
        const { attached, held } = await caller.heldGoal({ plan, goal, session });
        const messages = await takePendingMessages(store, attached.plan, held, attached.session, "end");
        if (messages) return paragraphs("Nothing was reported yet. Attend to this, and report again.", messages);
        await reportWork(attached, { tool: "report", ...said });
        return outcomeOf(attached, signal);
      },
    ),
    release: tool(
      "Give up your claim. Your files stay as they are, and nothing more is checked.",
      TARGET_ARGUMENTS,
      async (args) => {
        const { attached } = await caller.heldGoal(args);
        await commitAction(attached, { kind: "release" });
        return `${attached.goal} is released.`;
      },
    ),
    delegate: tool(
      "Let another harness session write for your goal, or mark one as finished or failed. Your own subagents need none of this.",
      {
        ...TARGET_ARGUMENTS,
        name,
        harness: name.optional(),
        model: name.optional(),
        state: z.enum(["finished", "failed"]).optional(),
      },
      async ({ name, harness, model, state, ...which }) => {
        const { attached } = await caller.heldGoal(which);
        const told = { ...(harness && { harness }), ...(model && { model }) };
        const action = state
          ? ({ kind: "mark", name, state } as const)
          : ({ kind: "delegate", delegate: newSessionId(), name, told } as const);
        const { plan } = await commitAction(attached, action);
        const session = goalOf(plan, attached.goal).attachment?.delegates.find((each) => each.name === name)?.session;
        if (state) return `${name} is marked ${state}.`;
        return `Tell ${name} to call steadyhand's \`claim\` with ${JSON.stringify({ plan: plan.id, goal: attached.goal, session })} before it writes.`;
      },
    ),
    hand_off: tool(
      "Hand a plan to the background, where steadyhand's own agents finish it on the user's quota.",
      TARGET_ARGUMENTS,
      async (args) => {
        const plan = await caller.plan(args);
        const session = args.session ?? caller.last.session;
        for (const goal of plan.goals) {
          if (session && goal.attachment?.holder?.session === session)
            await leaveGoal(caller.attachedGoal(plan.id, goal.id, session), goal);
        }
        await store.plans.commit(plan.id, { type: "handOver", by: askedBy(context, plan.id) });
        const after = await runInBackground(context, store, plan.id);
        const { status } = viewPlan(after);
        const held = after.plan.goals.filter(({ attachment }) => attachment?.holder).map(({ id }) => id);
        return paragraphs(
          after.plan.phase.kind === "active"
            ? `Plan ${plan.id} is ${status}, in the background. The user can look in with \`steadyhand status ${plan.id} --watch\`.`
            : notActive(after.plan),
          held.length > 0 &&
            `Still claimed, and so not handed off: ${held.join(", ")}. If that claim is yours, call \`hand_off\` again with your \`session\`.`,
        );
      },
    ),
  };
}

async function outcomeOf(attached: AttachedGoal, signal: AbortSignal): Promise<string> {
  const { plan, goal } = await withTimeLimit(WAIT_SECONDS, signal, (limited) => awaitOutcome(attached, limited));
  return describeOutcome(attached, plan, goal);
}

/** Refuses checks that hold a secret. The rest of the brief is stored as given, like a brief from the user. */
async function requireStorableChecks(context: Context, { repo, base, settings, outline }: PreparedPlan): Promise<void> {
  const mirror = openMirror(context.home, repo, "none");
  await mirror.adopt(base, `bases/${base}`);
  maskOrRefuseAttachedCall(outline, await secretsFor(context, repo.path, settings.copy, { mirror, commit: base }));
}

function describeGoals(plan: Plan): string {
  return bullets(
    liveGoals(plan).map(({ id, title, step, attachment }) => {
      const holder = attachment?.holder;
      return `${id} (${title}): ${withSpaces(step.kind)}${holder ? `, held by ${describeParty(holder)}` : ""}`;
    }),
  );
}
