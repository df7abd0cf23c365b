// What an install into one harness consists of. The texts have one source, in assets/, and are adapted as they are read.

import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import Mustache from "mustache";
import type { Context } from "../app/context.ts";
import { VERSION } from "../system/self.ts";
import { layoutOf } from "./bounds.ts";
import { type Harness, markdownSubagent } from "./harnesses/harness.ts";
import { launcherPath, PACKAGE, shellWord } from "./launcher.ts";
import type { Install, WantedFile } from "./manifest.ts";

const ASSETS = join(PACKAGE, "assets");

const ANY_HARNESS: Pick<Harness, "skill" | "tool"> = {
  skill: (name) => `the \`${name}\` skill`,
  tool: (name) => `steadyhand's \`${name}\` tool`,
};

function asset(path: string): string {
  return readFileSync(join(ASSETS, path), "utf8");
}

function assetsIn(folder: string): string[] {
  const all = readdirSync(join(ASSETS, folder), { recursive: true, encoding: "utf8" });
  return all.filter((path) => !basename(path).startsWith(".") && statSync(join(ASSETS, folder, path)).isFile()).sort();
}

export function installFor(context: Context, harness: Harness, model: string | null): Install {
  const { folder, skills, sharesSkills, subagents, furnish } = layoutOf(context, harness);
  const launcher = launcherPath(context.home);
  const adapt = (text: string, { skill, tool }: typeof ANY_HARNESS, here: string): string =>
    Mustache.render(
      text,
      { skill: () => skill, tool: () => tool, here, steadyhand: shellWord(launcher) },
      {},
      { escape: String },
    );

  const skillFiles = assetsIn("skills").map((path): WantedFile => {
    const [text, target] = [asset(`skills/${path}`), join(skills, path)];
    const plain = adapt(text, ANY_HARNESS, "");
    return sharesSkills
      ? { path: target, text: plain }
      : { path: target, text: adapt(text, harness, join(target, "../")), plain };
  });
  // A subagent's source is one line that describes it, and then its prompt.
  const subagentFiles = assetsIn("agents").flatMap((path): WantedFile[] => {
    if (!subagents) return [];
    const [description = "", ...rest] = asset(`agents/${path}`).split("\n\n");
    const subagent = { name: basename(path, ".md"), description, prompt: rest.join("\n\n") };
    const { name, text } = subagents.file({ ...subagent, model });
    return [{ path: join(subagents.folder, name), text, plain: markdownSubagent({ ...subagent, model: null }).text }];
  });
  const { entries, files = [] } = furnish({
    launcher,
    quotedLauncher: shellWord(launcher),
    instructions: asset("instructions.md"),
    asset,
  });
  return {
    harness: harness.name,
    folder,
    version: VERSION,
    model,
    files: [...skillFiles, ...subagentFiles, ...files],
    entries,
  };
}
