// Sets a session's model and mode, only ever to a value that the agent offers, and by the method that it offers it for.

import { type Connection, isRefusal } from "./connection.ts";
import { at, listAt, textAt } from "./json.ts";

/** One way in which an agent lets a setting be chosen. */
interface Menu {
  current: string | null;
  values: string[];
  request(value: string): [method: string, params: object];
}

const MOST_NAMED = 40;

export async function chooseModel(connection: Connection, id: string, state: unknown): Promise<void> {
  const { model } = connection.agent.config;
  if (model === undefined) return;
  await insist(connection, [optionMenu(id, state, "model"), modelMenu(id, state)], "model", model);
}

/** The mode that the session is left in: the configured one, else the first of `wanted` that the agent accepts. */
export async function chooseMode(
  connection: Connection,
  id: string,
  state: unknown,
  wanted: string[],
): Promise<string | null> {
  const { config } = connection.agent;
  const menus = [modeMenu(id, state), optionMenu(id, state, "mode")];
  if (config.mode !== undefined) {
    await insist(connection, menus, "mode", config.mode);
    return config.mode;
  }
  for (const mode of wanted) {
    try {
      if (await choose(connection, menus, mode)) return mode;
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
  }
  return menus.find(({ current }) => current !== null)?.current ?? null;
}

/** False if no menu has the value. */
async function choose(connection: Connection, menus: Menu[], value: string): Promise<boolean> {
  const menu = menus.find(({ values }) => values.includes(value));
  if (menu) await connection.request(...menu.request(value));
  return menu !== undefined;
}

async function insist(connection: Connection, menus: Menu[], setting: string, value: string): Promise<void> {
  if (await choose(connection, menus, value)) return;
  const values = menus.find((menu) => menu.values.length > 0)?.values ?? [];
  const more = values.length > MOST_NAMED ? ` and ${values.length - MOST_NAMED} more` : "";
  const offer = values.length > 0 ? `${values.slice(0, MOST_NAMED).join(", ")}${more}` : "no choice";
  throw new Error(
    `has no ${setting} "${value}". It offers ${offer}. Change or remove its "${setting}" in config.json.`,
  );
}

function optionMenu(sessionId: string, state: unknown, category: "model" | "mode"): Menu {
  const options = listAt(state, "configOptions");
  const option =
    options.find((each) => at(each, "id") === category) ?? options.find((each) => at(each, "category") === category);
  const entries = listAt(option, "options").flatMap((entry) => [entry, ...listAt(entry, "options")]); // may be grouped
  return {
    current: textAt(option, "currentValue"),
    values: entries.flatMap((entry) => textAt(entry, "value") ?? []),
    request: (value) => ["session/set_config_option", { sessionId, configId: at(option, "id"), value }],
  };
}

function modelMenu(sessionId: string, state: unknown): Menu {
  return {
    current: textAt(state, "models", "currentModelId"),
    values: listAt(state, "models", "availableModels").flatMap((model) => textAt(model, "modelId") ?? []),
    request: (modelId) => ["session/set_model", { sessionId, modelId }],
  };
}

function modeMenu(sessionId: string, state: unknown): Menu {
  return {
    current: textAt(state, "modes", "currentModeId"),
    values: listAt(state, "modes", "availableModes").flatMap((mode) => textAt(mode, "id") ?? []),
    request: (modeId) => ["session/set_mode", { sessionId, modeId }],
  };
}
