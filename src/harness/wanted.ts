// What an install into one harness consists of. The texts have one source, in assets/, and are adapted as they are read.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import Mustache from "mustache";
import type { Context } from "../app/process/context.ts";
import { shellWord } from "../core/words.ts";
import { VERSION } from "../system/self.ts";
import { layoutOf } from "./allowed-paths.ts";
import { PACKAGE } from "./app-copy.ts";
import { inRealFolder, isBelow, realPath } from "./disk.ts";
import { entryKey } from "./entries.ts";
import { sameValue } from "./formats/format.ts";
import { type Harness, markdownSubagent } from "./harnesses/harness.ts";
import { hookCommand, launcherPath } from "./launcher.ts";
import type { Install, WantedFile } from "./manifest.ts";

const ASSETS = join(PACKAGE, "assets");

const ANY_HARNESS: Required<Pick<Harness, "skill" | "tool">> = {
  skill: (name) => `the \`${name}\` skill`,
  tool: (name) => `steadyhand's \`${name}\` tool`,
};

function asset(path: string): string {
  return readFileSync(join(ASSETS, path), "utf8").replaceAll("\r\n", "\n");
}

function assetsIn(folder: string): string[] {
  const all = readdirSync(join(ASSETS, folder), { recursive: true, encoding: "utf8" });
  return all.filter((path) => !basename(path).startsWith(".") && statSync(join(ASSETS, folder, path)).isFile()).sort();
}

export function installFor(context: Context, harness: Harness, model: string | null): Install {
  const { folder, skills, sharesSkills, subagents, contents } = layoutOf(context, harness);
  const launcher = launcherPath(context.home);
  const steadyhand = shellWord(launcher);
  const adapt = (text: string, { skill, tool }: typeof ANY_HARNESS, here: string): string =>
    Mustache.render(text, { skill: () => skill, tool: () => tool, here, steadyhand }, {}, { escape: String });

  const skillFiles = assetsIn("skills").map((path): WantedFile => {
    const [text, target] = [asset(`skills/${path}`), join(skills, path)];
    const plain = adapt(text, ANY_HARNESS, "");
    return sharesSkills
      ? { path: target, text: plain }
      : { path: target, text: adapt(text, { ...ANY_HARNESS, ...harness }, join(target, "../")), plain };
  });
  // A subagent's source is one line that describes it, and then its prompt.
  const subagentFiles = assetsIn("agents").flatMap((path): WantedFile[] => {
    if (!subagents) return [];
    const [description = "", ...rest] = asset(`agents/${path}`).split("\n\n");
    const subagent = { name: basename(path, ".md"), description, prompt: rest.join("\n\n") };
    const { name, text } = subagents.file({ ...subagent, model });
    const plain = (name.endsWith(".md") ? markdownSubagent : subagents.file)({ ...subagent, model: null }).text;
    return [{ path: join(subagents.folder, name), text, plain }];
  });
  const { entries, files = [] } = contents({
    server: { command: launcher, args: ["mcp", "--harness", harness.name] },
    hook: hookCommand(context.home, harness.name),
    instructions: `${asset("instructions.md").trim()}\n`,
    asset,
  });
  const all = [...skillFiles, ...subagentFiles, ...files];
  return { harness: harness.name, folder, version: VERSION, model, files: all, entries };
}

/** What `old` shares with `fresh`, whose skills are in `skills`, is updated with it: one file holds one version. */
export function withSharedFilesOf(old: Install, fresh: Install, skills: string): Install {
  const folder = realPath(skills);
  const isSkill = ({ path }: WantedFile): boolean => isBelow(inRealFolder(path), folder);
  const unadapted = ({ path, text, plain }: WantedFile): WantedFile => ({
    path: inRealFolder(path),
    text: plain ?? text,
  });
  const had = old.files.filter(isSkill).map(unadapted);
  const has = fresh.files.filter(isSkill).map(unadapted);
  const kept =
    had.length === 0 || sameValue(had, has) ? old.files : [...has, ...old.files.filter((file) => !isSkill(file))];
  const files = kept.map((file) => {
    const twin = fresh.files.map(unadapted).find(({ path }) => path === inRealFolder(file.path));
    return twin && twin.text !== unadapted(file).text ? { path: file.path, text: twin.text } : file;
  });
  const entries = old.entries.map((entry) => {
    const twin = fresh.entries.find(
      (each) => entryKey(each) === entryKey(entry) && realPath(each.path) === realPath(entry.path),
    );
    return twin ? { ...entry, value: twin.value } : entry;
  });
  return { ...old, files, entries };
}
