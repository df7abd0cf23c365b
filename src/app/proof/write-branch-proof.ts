// A branch's proof as Markdown for a pull request. Whatever comes from the branch is quoted as code.

import { describeNotKept } from "../../core/proof/artifacts.ts";
import {
  describeBefore,
  describeLostTests,
  describeProbing,
  describeStrength,
} from "../../core/proof/describe-proof.ts";
import {
  block,
  bullets,
  clip,
  code,
  describeEvidence,
  describeFailedTests,
  paragraphs,
  shortCommit,
} from "../../core/words.ts";
import { addressOf, linkTo } from "../views/artifacts.ts";
import type { BranchProof } from "./prove-branch.ts";

const OUTPUT_SHOWN = 3000;
const HEADINGS = {
  shown: "Shown",
  failed: "Failed",
  unshown: "Not shown",
  guarded: "Shown, but a person must look",
};

export function writeBranchProof(proof: BranchProof): string {
  const { verdict, commit, base, from, checks, lost, guarded } = proof;
  const probing = describeProbing(proof.probing);
  const artifacts = [
    ...proof.artifacts.map((file) => `${linkTo(file, addressOf(file.path))}, by ${code(file.command)}`),
    ...checks.flatMap((check) => (check.artifacts && describeNotKept(check.artifacts)) || []),
  ];
  return paragraphs(
    `## ${HEADINGS[verdict]}`,
    headline(proof),
    commit !== base &&
      `${code(shortCommit(commit))} was compared with ${code(shortCommit(base))}, where it left ${code(from)}.`,
    bullets([...checks.map(describeCheck), ...lost.map((tests) => `[ ] ${describeLostTests(tests)}`)]),
    guarded.length > 0 && `### Guarded changes\n\n${bullets(guarded.map(({ path, why }) => `${code(path)}: ${why}`))}`,
    artifacts.length > 0 && `### Artifacts\n\n${bullets(artifacts)}`,
    probing && `### Probes\n\n${probing}`,
  );
}

function headline(proof: BranchProof): string {
  if (proof.verdict === "failed") return proof.lost.length > 0 ? "Tests were lost." : "Setup or a check does not pass.";
  if (proof.commit === proof.base) {
    const parent = code(`--base ${shortCommit(proof.commit)}^`);
    return `It has no change that ${code(proof.from)} lacks, so no check was run. Name a branch to prove, or add ${parent} to prove this one commit.`;
  }
  if (proof.verdict !== "unshown") return describeStrength(proof);
  if (proof.checks.some(({ before }) => before === "unknown"))
    return "The checks pass. How they do without this change is not known: setup may fail there, or no test that fails there passes now.";
  return "The checks pass, but none was seen to fail without this change. If it changes behaviour, add a test that does.";
}

function describeCheck(check: BranchProof["checks"][number]): string {
  const { passed, before, tests, failedTests, output } = check;
  if (passed) return `[x] ${describeEvidence(check)}. ${describeBefore(before, tests?.shown)}`.trim();
  // With the failed tests, all that is kept of the output is what steadyhand added to it, such as a refused write.
  const shown = failedTests.length > 0 ? (output.match(/^\[steadyhand: .*\]$/gm) ?? []).join("\n") : output;
  const printed = shown.trim() && block(clip(shown, OUTPUT_SHOWN));
  return paragraphs(`[ ] ${describeEvidence(check)}.`, describeFailedTests(failedTests), printed);
}
