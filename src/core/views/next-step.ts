// What the user can do next with a plan, in one line.

import type { PlanView } from "./status.ts";

/** Null where the plan's questions, or the reason for its pause, say it. */
export function nextStep({ id, status, actions, attended, pausedFor, item }: PlanView): string | null {
  if (item?.status === "merged" || status === "needs_you" || pausedFor === "budget") return null;
  if (actions.includes("accept")) return `It is a draft. \`steadyhand accept ${id}\` starts the work.`;
  if (actions.includes("resume")) {
    if (status === "paused") return `It is paused. \`steadyhand resume ${id}\` carries on.`;
    if (attended && status !== "running")
      return `Its goals are worked in your own harness. \`steadyhand resume ${id} --detach\` hands it to the background.`;
    if (status === "stopped") return `Nothing is working on it. \`steadyhand resume ${id}\` carries on.`;
  }
  if (actions.includes("pause"))
    return `\`steadyhand resume ${id}\` follows it, and \`steadyhand pause ${id}\` pauses it.`;
  if (status === "done" && item?.status === "open" && (item.pullRequest || item.followed)) {
    return item.followed ? null : `Nothing follows its pull request. \`steadyhand follow ${id}\` does.`;
  }
  const whole = status === "done" && actions.includes("merge");
  return whole ? `Read \`steadyhand report ${id}\`, then \`steadyhand merge ${id}\`.` : null;
}
