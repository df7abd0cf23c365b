// What the user can do next with a plan, in one line.

import type { PlanView } from "../core/status.ts";

/** Null where the plan's questions say it. */
export function nextStep({ id, status, branch }: PlanView): string | null {
  switch (status) {
    case "draft":
      return `It is a draft. \`steadyhand accept ${id}\` starts the work.`;
    case "running":
      return `\`steadyhand resume ${id}\` follows it, and \`steadyhand pause ${id}\` pauses it.`;
    case "paused":
      return `It is paused. \`steadyhand resume ${id}\` carries on.`;
    case "stopped":
      return `Nothing is working on it. \`steadyhand resume ${id}\` carries on.`;
    case "done":
      return `Read \`steadyhand report ${id}\`, then \`git merge ${branch}\`.`;
    case "needs_you":
    case "cancelled":
      return null;
  }
}
