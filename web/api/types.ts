// The shapes that the server answers with. Only types and the core's pure rules cross into the page.

import type { GoalView } from "../../src/http/shapes.ts";

export type { WorkerView } from "../../src/core/capacity/workers.ts";
export type { EvidenceView as Evidence } from "../../src/core/views/status.ts";
export type * from "../../src/http/shapes.ts";
export type { Applied, PersonaView, TargetStatus } from "../../src/persona/rules/apply.ts";
export type { PersonaChanges } from "../../src/persona/rules/persona.ts";

export type Delivery = GoalView["messages"][number]["delivery"];
