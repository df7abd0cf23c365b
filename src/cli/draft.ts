// Lets the user at a terminal accept a draft, edit it as a brief, or ask the planner for changes.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isCancel, select, text } from "@clack/prompts";
import { quote } from "shell-quote";
import { requireRightTreeInChange } from "../app/plans/refuse-full-paths.ts";
import { askedBy, type Context } from "../app/process/context.ts";
import { parseBrief } from "../brief/parse.ts";
import { renderBrief } from "../brief/render.ts";
import { detectSetup } from "../config/toolchains.ts";
import { Failure, hasCode } from "../core/errors.ts";
import { ADD_CHECKS } from "../core/plan/add-checks.ts";
import { liveGoals } from "../core/plan/find-goals.ts";
import { draftIdOf, draftOutline } from "../core/plan/planning.ts";
import type { Plan } from "../core/plan/state.ts";
import { type PlanView, viewPlan } from "../core/views/status.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { stripControl } from "../system/text.ts";
import { readBrief } from "./brief-input.ts";
import { describePlan, withoutChecks } from "./describe.ts";
import { type Colors, colorsFor, writeWrapped } from "./output.ts";

/** With the setup that would be detected spelled out, so that every command that will run is shown. */
export function describeDraft(view: PlanView, colors: Colors): string {
  return describePlan({ ...view, setup: view.setup ?? detectSetup(view.repo, view.folder) ?? "" }, colors);
}

/** Edits are stored as they are made. */
export async function askAboutDraft(
  context: Context,
  store: Store,
  id: string,
  output: NodeJS.WriteStream,
): Promise<
  { type: "accept"; detach: boolean; draftId: string } | { type: "replan"; text: string; checksOnly?: true } | null
> {
  let unsaved: string | undefined;
  for (;;) {
    const { plan, revision, driven }: PlanReading = await store.plans.read(id);
    if (!unsaved)
      writeWrapped(output, `\n${describeDraft(viewPlan({ plan, revision, driven }), colorsFor(output))}\n\n`);
    const options = [
      { value: "accept", label: unsaved ? "Accept it without your edits" : "Accept it, and start the work" },
      { value: "edit", label: unsaved ? "Mend your edits" : "Edit it as a brief" },
      { value: "replan", label: "Ask the planner for changes" },
      ...(withoutChecks(liveGoals(plan)).length > 0 ? [{ value: "checks", label: "Have the planner add checks" }] : []),
      ...(unsaved ? [] : [{ value: "detach", label: "Accept it, and go on in the background" }]),
      { value: "leave", label: "Leave it as a draft" },
    ];
    const choice = await select({ message: "What now?", options, initialValue: unsaved ? "edit" : "accept", output });
    if (choice === "accept" || choice === "detach")
      return { type: "accept", detach: choice === "detach", draftId: draftIdOf(plan) };
    if (choice === "checks") return { type: "replan", text: ADD_CHECKS, checksOnly: true };
    if (choice === "leave" || isCancel(choice)) return null;
    if (choice === "replan") {
      const asked = await text({ message: "What should change?", output });
      if (!isCancel(asked) && asked?.trim()) return { type: "replan", text: asked };
      continue;
    }
    try {
      await editDraft(context, store, plan, output, unsaved);
      if (unsaved) discard(unsaved);
      unsaved = undefined;
    } catch (error) {
      if (!(error instanceof UnsavedEdit)) throw error;
      writeWrapped(output, `${stripControl(error.message)}\n`);
      unsaved = error.path;
    }
  }
}

class UnsavedEdit extends Failure {
  readonly path: string;

  constructor({ code, message }: Failure, id: string, path: string) {
    const again = `steadyhand plan --edit --plan ${id} ${quote([path])}`;
    super(code, `${message}\nThe draft is as it was, and your edits are kept: \`${again}\` opens them again.`);
    this.path = path;
  }
}

/** `given` is a file to edit in place of a fresh copy of the draft, such as an earlier edit that was refused. */
export async function editDraft(
  context: Context,
  store: Store,
  plan: Plan,
  output: NodeJS.WriteStream,
  given?: string,
): Promise<void> {
  const path = given ?? join(mkdtempSync(join(tmpdir(), "steadyhand-draft-")), `${plan.id}.md`);
  const before = renderBrief(draftOutline(plan));
  if (!given) writeFileSync(path, before);
  try {
    const editor = context.env.VISUAL || context.env.EDITOR || "vi";
    const { status } = spawnSync("sh", ["-c", `${editor} "$1"`, "sh", path], { stdio: ["inherit", output, "inherit"] });
    if (status !== 0) throw new Failure("BAD_USAGE", `The editor (${editor}) failed. Set $EDITOR to one that works.`);
    const { text: edited } = await readBrief(path);
    if (edited !== before) {
      const command = {
        type: "redraft",
        text: edited,
        outline: parseBrief(edited, path),
        draftId: draftIdOf(plan),
        by: askedBy(context, plan.id),
      } as const;
      await requireRightTreeInChange(context, plan, command);
      await store.plans.commit(plan.id, command);
    }
  } catch (error) {
    throw hasCode(error, "BAD_BRIEF", "BAD_USAGE", "WRONG_STATE", "DRAFT_CHANGED")
      ? new UnsavedEdit(error, plan.id, path)
      : error;
  }
  if (!given) discard(path);
}

/** Only for a file that `editDraft` made, in a folder of its own. */
function discard(path: string): void {
  rmSync(dirname(path), { recursive: true, force: true });
}
