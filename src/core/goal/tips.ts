// Tips: what owners learn about a repository. They wait in their goal until it lands, and later agents get some of them.

import { Failure } from "../errors.ts";
import type { PlanChange } from "../plan/change.ts";
import type { Goal, TipChanges } from "../plan/state.ts";
import { bullets, listOf, paragraphs } from "../words.ts";
import type { CallOf } from "./tool-schemas.ts";

export interface Tip {
  /** Follows from its text, so it is the same in every store. */
  id: string;
  text: string;
  /** The goal whose owner reported it. Null if the user added it. */
  source: { plan: string; goal: string } | null;
  at: number;
}

/** In characters. */
const TIPS_IN_PROMPT = 8000;
/** What a prompt adds to each tip: its id, and who gave it. */
const LABEL = 30;

/** On one line, so that no tip can pose as another part of a prompt. */
export function asTip(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** The user's first, and then the newest. `given` says whether a prompt has room for it. */
export function rankTips(tips: readonly Tip[]): (Tip & { given: boolean })[] {
  let room = TIPS_IN_PROMPT;
  return tips
    .toSorted((a, b) => Number(a.source !== null) - Number(b.source !== null) || b.at - a.at)
    .map((tip) => {
      room -= tip.text.length + LABEL;
      return { ...tip, given: room >= 0 };
    });
}

/** Throws BAD_CALL unless each id names a tip that an agent gave. */
export function requireCorrectable(ids: readonly string[], tips: readonly Tip[]): void {
  for (const id of ids) {
    const tip = tips.find((each) => each.id === id);
    if (tip?.source) continue;
    const why = tip ? "is the user's own tip, so say in your summary what is wrong with it" : "is the id of no tip";
    throw new Failure("BAD_CALL", `Nothing was recorded: "${id}" in \`wrongTips\` ${why}. Call again without it.`);
  }
}

/** Adds to what the goal's earlier reports gave. */
export function noteTips(goal: Goal, { tips = [], wrongTips = [] }: CallOf<"report">): void {
  if (tips.length + wrongTips.length === 0) return;
  goal.tips = {
    added: [...new Set([...(goal.tips?.added ?? []), ...tips.map(asTip)])],
    wrong: [...new Set([...(goal.tips?.wrong ?? []), ...wrongTips])],
  };
}

/** The goal has landed. The store changes the repository's tips in the transaction that writes this entry. */
export function keepTips(change: PlanChange, goal: Goal): void {
  if (!goal.tips) return;
  const changes: TipChanges = { added: [...goal.tips.added], wrong: [...goal.tips.wrong] };
  delete goal.tips;
  const text = paragraphs(
    changes.added.length > 0 && `The owner's tips are kept for later agents:\n${bullets(changes.added)}`,
    changes.wrong.length > 0 && `The owner found these tips wrong: ${listOf(changes.wrong)}.`,
  );
  change.log("goal.tips", goal, text, changes);
}
