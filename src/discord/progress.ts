// Where a plan stands, with the latest of what each of its agents is saying or doing.

import { goalsAndPlanning, publicId } from "../core/plan/find-goals.ts";
import { viewPlan } from "../core/views/status.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { type Activity, describeProgress } from "./words.ts";

const CHUNKS_READ = 30;
const LATEST = 240;

export async function progressOf({ transcripts }: Store, { plan, revision, driven }: PlanReading): Promise<string> {
  const activities: Activity[] = [];
  for (const { id, turn } of driven ? goalsAndPlanning(plan) : []) {
    if (!turn) continue;
    const chunks = (await transcripts.tail(plan, id, CHUNKS_READ)).filter(
      ({ session, kind }) => session === turn.session && (kind === "text" || kind === "tool"),
    );
    const said = chunks
      .slice(chunks.findLastIndex(({ kind }) => kind === "tool") + 1)
      .map(({ text }) => text)
      .join("");
    const end = said.length > LATEST ? `…${said.slice(-LATEST).replace(/^[\udc00-\udfff]/, "")}` : said;
    activities.push({ goal: publicId(id), role: turn.role, latest: end || (chunks.at(-1)?.text ?? "") });
  }
  return describeProgress(viewPlan({ plan, revision, driven }), activities);
}
