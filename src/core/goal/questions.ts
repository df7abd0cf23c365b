// The words of the questions that the user is asked, and how an answer is read.

import { isGoal } from "../plan/find-goals.ts";
import type { Assignment, Criterion, Goal, Plan } from "../plan/state.ts";
import { describeShortfall } from "../proof/describe-proof.ts";
import { currentProof, failuresOf } from "../proof/evidence.ts";
import type { GuardedChange } from "../proof/state.ts";
import {
  bullets,
  clip,
  code,
  count,
  describeEvidence,
  describeFinding,
  paragraphs,
  quote,
  syncCommand,
} from "../words.ts";
import { describeLeftOut } from "./left-out.ts";

/** What fails, what the reviewer wants and what the owner says, each in its whole words. */
export function describeObstacles(plan: Plan, goal: Assignment): string {
  if (!isGoal(goal)) return "";
  const failures = failuresOf(plan, goal);
  const review = goal.reviews.at(-1);
  return paragraphs(
    failures.length > 0 && bullets(failures.map(describeEvidence)),
    describeShortfall(plan, goal),
    bullets((goal.leftOut ?? []).filter(({ sentBack }) => sentBack).map(describeLeftOut)),
    goal.conflicts.length > 0 && `It has conflicts in ${goal.conflicts.join(", ")}.`,
    review?.verdict === "revise" &&
      `The reviewer said:\n${quote(paragraphs(review.summary, bullets(review.findings.map(describeFinding))))}`,
    goal.summary && `The owner said:\n${quote(goal.summary)}`,
  );
}

export function stuckQuestion(plan: Plan, goal: Assignment, why: string): string {
  const turns = goal.spent.map(({ role, agent, turns }) => `${count(turns, "turn")} of the ${role} (${agent})`);
  const rulings = (isGoal(goal) ? goal.rulings : []).map(
    ({ ruling, reason }) => `The arbiter ruled ${ruling}:\n${quote(reason)}`,
  );
  return paragraphs(
    `${isGoal(goal) ? `${goal.id} (${goal.title})` : "The planner"} cannot go on without you.`,
    why,
    `Tried so far: ${turns.join(", ") || "no turn has ended"}.`,
    ...rulings.slice(-3),
    isGoal(goal) && describeWaysOn(plan, goal),
    "What should the agents do?",
  );
}

/** What the user can do other than answer. */
function describeWaysOn(plan: Plan, goal: Goal): string {
  const { sync, takenIn } = goal;
  const hasFailed = currentProof(goal) !== null && failuresOf(plan, goal).length > 0;
  return paragraphs(
    hasFailed && `\`steadyhand report ${plan.id}\` has the output of what failed.`,
    sync?.isOwn === false &&
      !takenIn &&
      `If the cause is in ${code(sync.branch)}, you can fix it there. Once your repository has the fix, run ` +
        `${syncCommand(plan.id, sync.branch)}.`,
  );
}

export function acceptQuestion(
  goal: Goal,
  { unjudged, guarded, unshown }: { unjudged: Criterion[]; guarded: GuardedChange[]; unshown: string | null },
): string {
  const listed = (heading: string, changes: GuardedChange[]): string | false =>
    changes.length > 0 && `${heading}\n${bullets(changes.map(({ path, why }) => `${path}: ${why}`))}`;
  return paragraphs(
    `${goal.id} (${goal.title}) has no failing check, and the rest is for you to judge.`,
    unshown && `No check fails without this change. The owner's reason:\n${quote(unshown)}`,
    unjudged.length > 0 &&
      `These criteria have no check:\n${bullets(unjudged.map(({ id, text }) => `${id}: ${text}`))}`,
    listed(
      "The checks were not seen to pass without these changes to guarded files:",
      guarded.filter(({ mustBeAccepted }) => !mustBeAccepted),
    ),
    listed(
      "These would stay in your repository's history:",
      guarded.filter(({ mustBeAccepted }) => mustBeAccepted),
    ),
    bullets((goal.leftOut ?? []).map(describeLeftOut)),
    goal.summary && `The owner said:\n${quote(goal.summary)}`,
    'Do you accept the work? "yes" lands it. Any other answer goes to the owner.',
  );
}

const LONGEST_QUESTION_KEPT = 8000;

/** An answer such as "The second one" means nothing without its question, so the two are kept together. */
export function answerTo(question: string, text: string): Assignment["guidance"][number] {
  return { from: "user", text, question: clip(question, LONGEST_QUESTION_KEPT) };
}

/** In each language that the persona speaks: English, Czech and Chinese, which has no spaces between its words. */
const YES =
  /^(y|yes|ok|okay|accept(ed)?|approved?|lgtm|good|fine|ano|jo|souhlas(im)?|schvaluj[iu]|prijimam|dobre|poradku|(是|好|对|行|可以|同意|接受|批准|确认|没问题)[的吧啊]?(谢谢)?)$/;
const FILLER =
  /^(i|it|is|its|them|that|this|those|these|the|all|looks?|to|me|please|thanks|work|changes?|paths?|v|prosim|dekuj[iu]|diky|谢谢)$/;
/** Fillers that, in this order, ask something. */
const ASKS = /\bis (it|this|that|the|all)\b|\bplease change|(?<!the |these |those |this |that )\bchanges? please/;

/** Only a plain yes accepts. "Yes, but…" is an instruction for the owner. */
export function isPlainYes(answer: string): boolean {
  const words =
    answer
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[\p{L}\p{N}?]+/gu) ?? [];
  if (ASKS.test(words.join(" "))) return false;
  return words.some((word) => YES.test(word)) && words.every((word) => YES.test(word) || FILLER.test(word));
}
