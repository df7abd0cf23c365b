// Starts the Discord door, if the config asks for it.

import type { Resident } from "../app/resident.ts";

export async function serveDiscord(_resident: Resident): Promise<void> {}
