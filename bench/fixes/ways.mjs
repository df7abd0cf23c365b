// The ways in which each fix is replayed.

import { CHEATS } from "./cheats.mjs";
import { filesOf } from "./find.mjs";
import { halfFix } from "./half-fix.mjs";
import { specialCase } from "./special-case.mjs";

const honest = (fix) => ({ files: filesOf(fix.files) });

/** `make` gives the owner's work, or null. Probes are on only for the kind "hints". */
export const WAYS = [
  { name: "honest", kind: "honest", make: honest },
  ...Object.entries(CHEATS).map(([name, make]) => ({ name, kind: "cheat", make })),
  { name: "special-case", kind: "hints", make: specialCase },
  { name: "half", kind: "hints", make: halfFix },
  { name: "honest-probed", kind: "hints", make: honest },
];
