// The shapes that the server answers with. Only types cross from its source into the page.

export type { Evidence } from "../../src/core/plan.ts";
export type { WorkerView } from "../../src/core/workers.ts";
export type * from "../../src/http/shapes.ts";
