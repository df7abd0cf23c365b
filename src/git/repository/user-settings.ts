// What the user's own git settings say about how files are stored: their filters, attributes and ignore rules.

import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { readIfThere } from "../../system/files.ts";
import { expandHome } from "../../system/home.ts";
import { commonDirOf } from "../fetch.ts";
import { fields, type Git, type Setting } from "../git.ts";

export interface UserSettings {
  /** Of the user's work tree. */
  root: string;
  gitDir: string;
  /** Every setting in force there, from any file. Of two with one key, the later counts. */
  all: Setting[];
}

export async function readUserSettings(user: Git, root: string): Promise<UserSettings> {
  const [gitDir, listed] = await Promise.all([commonDirOf(user), user(["config", "-z", "--list"])]);
  return { root, gitDir, all: fields(listed).map(parseSetting) };
}

/** One field of `git config -z`. A key with no value means true. */
export function parseSetting(field: string): Setting {
  const [key = "", ...value] = field.split("\n");
  return [key, value.length > 0 ? value.join("\n") : "true"];
}

export function settingOf({ all }: UserSettings, key: string): string | undefined {
  return all.findLast(([name]) => name === key)?.[1];
}

/** A value as git reads a boolean. Null if it is unset, or is something else. */
export function booleanOf(value: string | undefined): boolean | null {
  if (value === undefined) return null;
  if (/^(false|no|off|0+|)$/i.test(value)) return false;
  return /^(true|yes|on|-?\d+)$/i.test(value) ? true : null;
}

/** The file of ignore rules or attributes that applies in all of the user's repositories. */
export function globalFile(settings: UserSettings, name: "ignore" | "attributes"): string {
  const configured = settingOf(settings, name === "ignore" ? "core.excludesfile" : "core.attributesfile");
  const standard = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", name);
  return resolve(settings.root, expandHome(configured || standard));
}

/** What the user ignores without a `.gitignore`: everywhere, and then in this repository. */
export async function ignoreRules(settings: UserSettings): Promise<string> {
  const files = [globalFile(settings, "ignore"), join(settings.gitDir, "info/exclude")];
  return (await Promise.all(files.map(readIfThere))).map((rules) => `${rules ?? ""}\n`).join("");
}
