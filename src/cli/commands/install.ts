// install, uninstall and rollback.

import { createTwoFilesPatch } from "diff";
import { currentContext } from "../../app/process/context.ts";
import { bullets, paragraphs } from "../../core/words.ts";
import type { Harness } from "../../harness/harnesses/harness.ts";
import { harnessNamed } from "../../harness/harnesses/index.ts";
import * as installer from "../../harness/installer.ts";
import type { FileChange, Remark } from "../../harness/reconcile.ts";
import { secretsInFile } from "../../system/secrets/detect.ts";
import { createMasker } from "../../system/secrets/masking.ts";
import { stripControl } from "../../system/text.ts";
import { type Printing, print } from "../output.ts";

interface InstallOptions extends Printing {
  dryRun?: boolean;
  model?: string;
}

function named(names: string[]): Harness[] {
  return [...new Set(names.map(harnessNamed))];
}

export async function install(names: string[], { dryRun = false, model, ...options }: InstallOptions): Promise<void> {
  show({ ...options, dryRun }, await installer.install(currentContext(), named(names), { dryRun, model }));
}

export async function uninstall(names: string[], options: InstallOptions): Promise<void> {
  show(options, await installer.uninstall(currentContext(), named(names), options.dryRun === true));
}

export async function rollback(options: InstallOptions): Promise<void> {
  show(options, await installer.rollback(currentContext(), options.dryRun === true));
}

/** The user's keys stay out of it: it has no lines of context, and one that only gains a comma is masked. */
function diffOf({ path, before, after }: FileChange): string {
  const [from, to] = [before?.bytes.toString() ?? "", after?.bytes.toString() ?? ""];
  const [oldName, newName] = [before ? path : "/dev/null", after ? path : "/dev/null"];
  const patch = createTwoFilesPatch(oldName, newName, from, to, undefined, undefined, { context: 0 });
  const secrets = secretsInFile(patch).filter((secret) => from.includes(secret) && !path.includes(secret));
  return createMasker(secrets).clean(patch.replace(/^(Index: .*\n)?=+\n/, ""));
}

function show(options: InstallOptions, { changes, ...outcome }: installer.Outcome): void {
  const { dryRun = false } = options;
  const listed = changes.map((change) => ({
    path: change.path,
    action: change.before ? (change.after ? "edited" : "pruned") : "created",
    ...(dryRun && { diff: diffOf(change) }),
  }));
  const remarks = (title: string, all: Remark[]): string | false =>
    all.length > 0 && `${title}:\n${bullets(all.map(({ path, why }) => `${path}: ${why}`))}`;
  const done = [
    ...(outcome.copied ? [`created ${outcome.copied}/`] : []),
    ...listed.map(({ action, path }) => `${action.padEnd(8)}${path}`),
    ...outcome.prunedFolders.map((path) => `pruned  ${path}/`),
  ];
  const diffs = listed.map(({ diff }) => diff).join("");
  const places = outcome.installed.map(({ harness, folder }) => `${harness} (${folder})`).join(", ");
  print(options, { dryRun, changes: listed, ...outcome }, () =>
    stripControl(
      paragraphs(
        (dryRun ? diffs.trimEnd() : done.join("\n")) || "Nothing to change.",
        dryRun && outcome.copied !== null && `steadyhand would be copied to ${outcome.copied}, for harnesses to start.`,
        remarks("Left as it is", outcome.kept),
        remarks("Refused to touch", outcome.refused),
        outcome.refused.length > 0 &&
          "If a variable such as CLAUDE_CONFIG_DIR led there, run `steadyhand uninstall` with it set.",
        dryRun ? "This was a dry run: nothing was changed." : `Installed in ${places || "no harness"}.`,
        !places && outcome.kept.length > 0 && "What was left can no longer start steadyhand. Remove it by hand.",
        !dryRun && changes.length > 0 && "Restart any harness that is open, or it may write its old settings back.",
        ...outcome.notes,
      ),
    ),
  );
}
