// The parts of the store that `status` and `steer note` do without. Their programs load this file only if it is used.

export { ArtifactStore } from "./artifacts.ts";
export { StoreCopier } from "./copy-to-shared.ts";
export { DiscordState } from "./discord-state.ts";
export { EvidenceLog } from "./evidence.ts";
export { Feed } from "./feed.ts";
export { Imports } from "./imports.ts";
export { Ledger } from "./ledger.ts";
export { Logins } from "./logins.ts";
export { Requests } from "./requests.ts";
export { Sessions } from "./sessions.ts";
export { Tips } from "./tips.ts";
export { Transcripts } from "./transcripts.ts";
export { Workers } from "./workers.ts";
