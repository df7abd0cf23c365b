// Loads the two config files, and says what is wrong with one in words that lead to the fix.

import { join } from "node:path";
import { closest } from "fastest-levenshtein";
import type { JSONPath } from "jsonc-parser";
import * as z from "zod";
import { type ConfigFile, readConfigFile } from "./file.ts";
import { REPO_CONFIG } from "./folders.ts";
import { type HomeConfig, homeSchema, PRESET_NAMES, type RepoConfig, repoSchema, repoSchemaIn } from "./schema.ts";
import type { RolesConfig } from "./values.ts";

const BUILT_IN: readonly string[] = PRESET_NAMES;

/** A missing file gives the defaults. Throws BAD_CONFIG. */
export function loadHomeConfig(home: string): HomeConfig {
  const file = readConfigFile(join(home, "config.json"));
  const config = validate(file, homeSchema);
  for (const [name, { preset, command }] of Object.entries(config.agents)) {
    if (preset || command || BUILT_IN.includes(name)) continue;
    throw file.refusal(["agents", name], `the agent "${name}" is not built in. Give it a "preset" or a "command".`);
  }
  refuseUnknownAgents(file, config.roles, Object.keys(config.agents));
  const primed = config.primer?.agents ?? [];
  refuseUnknown(file, ["primer", "agents"], "primed agent", primed, Object.keys(config.agents));
  for (const [index, { channel, roles }] of (config.discord?.rooms ?? []).entries()) {
    const keys = ["discord", "rooms", index];
    refuseUnknownAgents(file, roles, Object.keys(config.agents), keys);
    if (config.discord?.rooms?.findIndex((room) => room.channel === channel) === index) continue;
    throw file.refusal([...keys, "channel"], `the channel ${channel} has two rooms. Give each a channel of its own.`);
  }
  return config;
}

/**
 * Reads the file in `folder`, and gives its `copy` and `guard` from the root. A missing file gives the defaults.
 * With `agentNames`, roles may name only those and the built-in agents.
 */
export function loadRepoConfig(root: string, agentNames?: string[], folder: string = ""): RepoConfig {
  const file = readConfigFile(join(root, folder, REPO_CONFIG));
  const config = validate(file, repoSchemaIn(folder));
  if (agentNames) refuseUnknownAgents(file, config.roles, agentNames);
  if (!folder) return config;
  const literalFolder = folder.replace(/[!*?()[\]{}]/g, "\\$&");
  return {
    ...config,
    copy: config.copy.map((path) => join(folder, path)),
    guard: config.guard.map((glob) =>
      glob.startsWith("!") ? `!${join(literalFolder, glob.slice(1))}` : join(literalFolder, glob),
    ),
  };
}

function validate<T>(file: ConfigFile, schema: z.ZodType<T>): T {
  const result = schema.safeParse(file.value);
  if (result.success) return result.data;
  // A misspelt key comes first, since it may be why another is missing.
  const { issues } = result.error;
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  const keys = ((unknown ?? issues[0])?.path ?? []) as JSONPath;
  if (!unknown) {
    throw file.refusal(keys, `${nameOf(keys)} has no valid value. Make it ${issues[0]?.message}.`);
  }
  const [key = ""] = unknown.keys;
  throw file.refusal([...keys, key], `"${key}" is not a known key. ${adviceFor(key, schema, keys)}`);
}

function adviceFor(key: string, schema: z.ZodType, keys: JSONPath): string {
  const nearest = `Did you mean "${closest(key, keysAt(schema, keys))}"?`;
  if (keys.length > 0) return nearest;
  if (keysAt(homeSchema, []).includes(key)) return `${nearest} "${key}" belongs in config.json, in steadyhand's home.`;
  if (keysAt(repoSchema, []).includes(key)) return `${nearest} "${key}" belongs in the repository's ${REPO_CONFIG}.`;
  return nearest;
}

/** The keys that the object at this path may have. */
function keysAt(schema: z.core.$ZodType, keys: JSONPath): string[] {
  const [key, ...rest] = keys;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)
    return keysAt(schema.unwrap(), keys);
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (!(schema instanceof z.ZodObject)) return [];
  return key === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[key], rest);
}

function nameOf(keys: JSONPath): string {
  return keys.length > 0 ? `"${z.core.toDotPath(keys)}"` : "the file";
}

function refuseUnknownAgents(file: ConfigFile, roles: RolesConfig, agentNames: string[], keys: JSONPath = []): void {
  for (const [role, names] of Object.entries(roles))
    refuseUnknown(file, [...keys, "roles", role], role, names, agentNames);
}

function refuseUnknown(file: ConfigFile, keys: JSONPath, what: string, names: string[], agentNames: string[]): void {
  const known = [...agentNames, ...BUILT_IN];
  for (const [index, name] of names.entries()) {
    if (known.includes(name)) continue;
    throw file.refusal(
      [...keys, index],
      `the ${what} "${name}" is not a known agent. Did you mean "${closest(name, known)}"? If not, add it to ` +
        `"agents" in config.json, in steadyhand's home.`,
    );
  }
}
