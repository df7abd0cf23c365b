// prove: the proof of any commit, with no plan and no agent.

import { currentContext } from "../../app/process/context.ts";
import { proveBranch } from "../../app/proof/prove-branch.ts";
import { writeBranchProof } from "../../app/proof/write-branch-proof.ts";
import { DATABASE_URL } from "../../system/shared-store.ts";
import { stripControl } from "../../system/text.ts";
import { EXIT_STOPPED_SHORT, interruptible } from "../interruptible.ts";
import { type Printing, print } from "../output.ts";
import { progressPrinter } from "../progress.ts";

const EXIT_CODES = { shown: 0, failed: 1, unshown: EXIT_STOPPED_SHORT, guarded: EXIT_STOPPED_SHORT };

export function prove(ref: string | undefined, options: Printing & { base?: string; check?: string[] }): Promise<void> {
  delete process.env[DATABASE_URL]; // it has a home of its own, and leaves nothing among a team's plans
  const { base, check: checks = [] } = options;
  // Stdout is kept for the proof, in either form.
  const progress = progressPrinter({ json: true });
  return interruptible(async (signal) => {
    const proof = await proveBranch(currentContext(), { ref: ref ?? "HEAD", base, checks, signal, progress });
    print(options, proof, () => stripControl(writeBranchProof(proof)));
    process.exitCode = EXIT_CODES[proof.verdict];
  });
}
