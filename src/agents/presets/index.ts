// The built-in agents, in the order in which they are chosen for a role that the user left unset.

import type { PresetName } from "../../config/schema.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { gemini } from "./gemini.ts";
import { hermes } from "./hermes.ts";
import { opencode } from "./opencode.ts";
import type { Preset } from "./preset.ts";

export const PRESETS: Record<PresetName, Preset> = { claude, codex, opencode, gemini, hermes };
