// steer: changes to a plan, running or not. Each turns its flags into one change, which the core takes or refuses.

import type * as z from "zod";
import { criterionFor, goalsOf, reasonFor, withBehaviour } from "../../app/plans/prepare-steer.ts";
import { requireRightTreeInChange } from "../../app/plans/refuse-full-paths.ts";
import { Failure } from "../../core/errors.ts";
import { STEER } from "../../core/steering/schema.ts";
import { nextStep } from "../../core/views/next-step.ts";
import { viewPlan } from "../../core/views/status.ts";
import { badFields, describeBadFields } from "../../system/bad-fields.ts";
import { stripControl } from "../../system/text.ts";
import { readBrief } from "../brief-input.ts";
import { print } from "../output.ts";
import { progressPrinter } from "../progress.ts";
import { type ChangeOptions, withPlan } from "../with-store.ts";

interface SteerOptions extends ChangeOptions {
  reason?: string;
  file?: string;
  after?: string;
  objective?: string;
  unchanged?: boolean;
}

function usage(message: string): Failure {
  return new Failure("BAD_USAGE", message);
}

function steer(asked: z.input<typeof STEER>, options: SteerOptions): Promise<void> {
  const { data, error } = STEER.safeParse(asked);
  if (!data) {
    const empty = error.issues
      .find(({ code }) => code === "too_small")
      ?.path.findLast((key) => typeof key === "string");
    throw usage(
      empty ? `Nothing was given for the ${empty}.` : describeBadFields(badFields(error, asked), "The change"),
    );
  }
  const reason = reasonFor(data, options.reason, "--reason");
  return withPlan(options.plan, async ({ context, store, plan: before, by }) => {
    const { id } = before;
    const command = { type: "steer", steer: withBehaviour(data), reason, by } as const;
    await requireRightTreeInChange(context, before, command);
    const { revision, entries } = await store.plans.commit(id, command, options.key);
    const { plan, driven } = await store.plans.read(id);
    const view = viewPlan({ plan, revision, driven });
    const did = entries.findLast(({ kind }) => kind === `steer.${data.kind}`)?.text ?? "";
    print(options, view, () => `Revision ${revision}: ${stripControl(did)}\n${nextStep(view) ?? ""}`);
  });
}

function idsIn(after: string | undefined): string[] | undefined {
  return after?.split(/[\s,]+/).filter((id) => id && id.toLowerCase() !== "none");
}

export async function add(
  title: string | undefined,
  options: SteerOptions & { suggestion?: string; criterion?: string[]; check?: string[] },
): Promise<void> {
  const { file, suggestion, objective, unchanged, criterion: judged = [], check = [] } = options;
  if ([title, file, suggestion].filter((given) => given !== undefined).length !== 1) {
    throw usage("Give one of these: a title, --file with goals written as in a brief, or --suggestion.");
  }
  if (suggestion !== undefined) return steer({ kind: "adopt", suggestion }, options);
  const criteria = [...judged.map((text) => ({ text })), ...check.map(criterionFor)];
  const goals =
    file === undefined
      ? [{ title: title ?? "", objective, criteria, unchanged }]
      : goalsOf(await readBrief(file), progressPrinter(options));
  return steer({ kind: "add", goals, after: idsIn(options.after) }, options);
}

export async function split(goal: string, titles: string[], options: SteerOptions): Promise<void> {
  if (options.file !== undefined && titles.length > 0) throw usage("Give the parts' titles or --file, not both.");
  const into =
    options.file === undefined
      ? titles.map((title) => ({ title }))
      : goalsOf(await readBrief(options.file), progressPrinter(options));
  return steer({ kind: "split", goal, into }, options);
}

export function reorder(goals: string[], options: SteerOptions): Promise<void> {
  return steer({ kind: "reorder", goals: idsIn(goals.join()) ?? [], after: idsIn(options.after) }, options);
}

export function reword(goal: string, title: string | undefined, options: SteerOptions): Promise<void> {
  return steer({ kind: "reword", goal, title, objective: options.objective, unchanged: options.unchanged }, options);
}

export function criterion(
  goal: string,
  id: string | undefined,
  options: SteerOptions & { text?: string; check?: string | false; remove?: boolean },
): Promise<void> {
  const { text, check, remove } = options;
  return steer({ kind: "criterion", goal, id, text, check: check === false ? null : check, remove }, options);
}

export function check(command: string, options: SteerOptions & { remove?: boolean }): Promise<void> {
  return steer({ kind: "check", command, remove: options.remove }, options);
}

export function drop(goal: string, options: SteerOptions): Promise<void> {
  return steer({ kind: "drop", goal }, options);
}

export function retry(goal: string, options: SteerOptions & { fresh?: boolean }): Promise<void> {
  return steer({ kind: "retry", goal, fresh: options.fresh }, options);
}
