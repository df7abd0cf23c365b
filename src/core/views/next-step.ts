// What the user can do next with a plan, in one line.

import type { PlanView } from "./status.ts";

/** Null where the plan's questions, or the reason for its pause, say it. */
export function nextStep({ id, status, attended, reason }: PlanView): string | null {
  if (attended && (status === "waiting" || status === "stopped")) {
    return `Its goals are worked in your own harness. \`steadyhand resume ${id} --detach\` hands it to the background.`;
  }
  switch (status) {
    case "draft":
      return `It is a draft. \`steadyhand accept ${id}\` starts the work.`;
    case "running":
    case "waiting":
      return `\`steadyhand resume ${id}\` follows it, and \`steadyhand pause ${id}\` pauses it.`;
    case "paused":
      return reason?.includes("steadyhand resume") ? null : `It is paused. \`steadyhand resume ${id}\` carries on.`;
    case "stopped":
      return `Nothing is working on it. \`steadyhand resume ${id}\` carries on.`;
    case "done":
      return `Read \`steadyhand report ${id}\`, then \`steadyhand merge ${id}\`.`;
    case "needs_you":
    case "cancelled":
      return null;
  }
}
