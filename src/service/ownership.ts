// Whose the file at the service's path is. Ours says so itself, so that holds even if the home is gone.

import { look } from "../harness/disk.ts";
import { hashOf } from "../harness/manifest.ts";
import { readText } from "./files.ts";
import type { Definition, Manager } from "./manager.ts";

export type Ownership = "none" | "ours" | "edited" | "other_home" | "foreign";

const WORDS = "Written by `steadyhand service install`.";
const MARK = /Written by `steadyhand service install`\. Home (\w+), text (\w+)\./;

const digest = (text: string): string => hashOf(text).slice(0, 12);

export function markedText(manager: Manager, definition: Definition): string {
  const text = digest(manager.render(definition, ""));
  return manager.render(definition, `${WORDS} Home ${digest(definition.home)}, text ${text}.`);
}

export function ownershipOf(file: string, home: string): Ownership {
  const found = look(file);
  if (!found) return "none";
  const text = (found.isFile() && readText(file)) || "";
  const mark = MARK.exec(text);
  if (!mark) return "foreign";
  if (mark[1] !== digest(home)) return "other_home";
  return mark[2] === digest(text.replace(MARK, "")) ? "ours" : "edited";
}

export const NOT_OURS: Record<Exclude<Ownership, "none" | "ours">, string> = {
  edited: "was edited after steadyhand wrote it",
  other_home: "is the service of another STEADYHAND_HOME",
  foreign: "was not written by steadyhand",
};
