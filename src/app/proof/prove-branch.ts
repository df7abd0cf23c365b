// Proves a commit of the user's against where it left another branch. All of it happens in a temporary home.

import { hasRepoConfig, nearestFolder } from "../../config/folders.ts";
import { detectChecks, isPackage } from "../../config/toolchains.ts";
import { Failure } from "../../core/errors.ts";
import type { Confinement } from "../../core/plan/commands.ts";
import type { Settings } from "../../core/plan/settings.ts";
import { type BranchVerdict, planOfBranch, verdictOnBranch } from "../../core/proof/branch.ts";
import { passed } from "../../core/proof/evidence.ts";
import type { GuardedChange, LostTests, Probing } from "../../core/proof/state.ts";
import type { Showing, Strength } from "../../core/proof/strength.ts";
import { type TestResult, testsWith } from "../../core/proof/test-results.ts";
import { type EvidenceView, viewEvidence, viewGoal } from "../../core/views/status.ts";
import { openMirror } from "../../git/open-mirror.ts";
import { type BranchPoint, findBranchPoint } from "../../git/repository/branch-point.ts";
import { findRepository, inspectRepository, userGit } from "../../git/repository/read.ts";
import { openStore } from "../../store/store.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { checkTools } from "../../worker/checks/check-tools.ts";
import { proveGoal } from "../../worker/checks/prove-goal.ts";
import { keepInMemory } from "../../worker/checks/verify.ts";
import { confinementOf, describeConfinement } from "../../worker/confinement.ts";
import { withProject } from "../../worker/project.ts";
import { settingsWithoutRoles } from "../plans/create-plan.ts";
import { requireRightTree, requireRightTreeInConfig } from "../plans/refuse-full-paths.ts";
import type { Context } from "../process/context.ts";
import { hostFor } from "../process/host.ts";
import { resultsOf } from "../views/details.ts";
import { type SavedArtifact, saveArtifacts } from "./save-artifacts.ts";

export interface BranchRequest {
  ref: string;
  base: string | undefined;
  checks: string[];
  signal: AbortSignal;
  progress(text: string): void;
}

/** What `prove --json` prints. */
export interface BranchProof extends BranchPoint {
  verdict: BranchVerdict;
  strength: Strength | null;
  shown: Showing | null;
  /** Or the setup that failed. */
  checks: (Omit<EvidenceView, "id"> & { passed: boolean; failedTests: TestResult[]; output: string })[];
  artifacts: SavedArtifact[];
  lost: LostTests[];
  guarded: GuardedChange[];
  probing: Probing | null;
  confinement: Confinement["name"];
}

/** A commit that is its own base has no change to show, whatever its checks would do. */
const NO_CHANGE: Omit<BranchProof, keyof BranchPoint | "confinement"> = {
  verdict: "unshown",
  strength: null,
  shown: null,
  checks: [],
  artifacts: [],
  lost: [],
  guarded: [],
  probing: null,
};

export function proveBranch(context: Context, request: BranchRequest): Promise<BranchProof> {
  return withScratchFolder(async (home) => {
    const repo = await findRepository(context.cwd, home);
    const settings = settingsOfBranch(context, repo.path, request.checks);
    const { head, dirty, author } = await inspectRepository(repo.path, settings.folder);
    const point = await findBranchPoint(userGit(repo.path), request.ref, request.base);
    await requireRightTree(context, { repo, settings }, request.checks, "BAD_USAGE", "--check");
    await requireRightTreeInConfig(context, { repo, settings });
    if (dirty && point.commit === head) request.progress("Your uncommitted changes are not part of this proof.");

    const mirror = openMirror(home, repo, "none");
    await mirror.adopt(point.commit, "proven");
    const snapshot = { commit: point.commit, tree: await mirror.treeOf(point.commit) };
    const { plan, goal } = planOfBranch({ repo, author, base: point.base, settings }, snapshot);
    const store = await openStore(home, { create: true });
    const host = { ...hostFor(context, store, request.progress), home };
    return withProject(host, plan, async (project) => {
      const { name: confinement } = confinementOf(project);
      if (point.commit === point.base) return { ...point, ...NO_CHANGE, confinement };
      request.progress(describeConfinement(project));
      const { keeper, outputs, contents } = keepInMemory(project);
      const proof = await proveGoal(checkTools({ ...project, signal: request.signal }, plan, keeper), plan, goal);
      const proven = { ...goal, proof };
      const { strength, shown, probing } = viewGoal(plan, proven);
      const checks = resultsOf(proof).map(async (evidence) => {
        const { id, ...view } = viewEvidence(plan, proven, evidence);
        const failedTests = testsWith("failed", await keeper.reportOf(evidence));
        return { ...view, passed: passed(evidence), failedTests, output: outputs[Number(id)] ?? "" };
      });
      const { lost, guarded } = proof;
      const verdict = verdictOnBranch(goal, proof);
      return {
        ...point,
        verdict,
        strength,
        shown,
        checks: await Promise.all(checks),
        artifacts: await saveArtifacts(proof, contents),
        lost,
        guarded,
        probing,
        confinement,
      };
    }).finally(() => store.close());
  });
}

/** The checks are those that were given, or else those of steadyhand.json, or else those that `init` would write. */
function settingsOfBranch(context: Context, root: string, given: string[]): Omit<Settings, "roles"> {
  const settings = settingsWithoutRoles(context, root);
  if (given.some((check) => check.trim() === "")) throw new Failure("BAD_USAGE", "--check was given no command.");
  const known = given.length > 0 ? given : settings.checks;
  if (known.length > 0) return { ...settings, checks: [...new Set(known)] };
  const folder = nearestFolder(root, context.cwd, (dir) => hasRepoConfig(dir) || isPackage(dir));
  const checks = detectChecks(root, folder);
  if (checks.length > 0) return { ...settings, ...(folder && { folder }), checks };
  throw new Failure(
    "BAD_USAGE",
    'No test command was found. Give one with --check, or add it to "checks" in steadyhand.json.',
  );
}
