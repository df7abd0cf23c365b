// The shapes that the server answers with. Only types cross from its source into the page.

import type { GoalDetail, GoalView } from "../../src/http/shapes.ts";

export type { PersonaChanges } from "../../src/core/persona.ts";
export type { Applied, PersonaView, TargetStanding } from "../../src/core/persona-apply.ts";
export type { Evidence } from "../../src/core/plan.ts";
export type { WorkerView } from "../../src/core/workers.ts";
export type * from "../../src/http/shapes.ts";

export type Delivery = GoalView["messages"][number]["delivery"];
export type Finding = GoalDetail["reviews"][number]["findings"][number];
