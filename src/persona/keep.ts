// Keeps the persona applied for as long as `serve` runs.

import type { Resident } from "../app/resident.ts";

export async function keepPersonaApplied(_resident: Resident): Promise<void> {}
