// What confinement adds to the start and end of a check, in a home folder that has been lived in.

import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rig } from "../rig.mjs";
import { percentile } from "../timing.mjs";
import { bundled } from "../work.mjs";

const ENTRIES = 100;
const USUAL = [
  ...[".ssh", ".gnupg", ".aws", ".kube", ".config/gh", ".config/gcloud", ".local/share/keyrings"],
  ...[".cache", ".npm", ".cargo/registry", ".cargo/git", ".local/share/pnpm/store", ".local/state"],
];

export function measure({ small }) {
  const { root, repo, run } = rig();
  const starter = bundled(root, "starter.mjs");
  for (const folder of USUAL) mkdirSync(join(root, folder), { recursive: true });
  for (let n = readdirSync(root).length; n < ENTRIES; n++) {
    if (n % 2) mkdirSync(join(root, `folder-${n}`));
    else writeFileSync(join(root, `.file-${n}`), "");
  }
  const times = JSON.parse(run(process.execPath, [starter, repo, small ? "15" : "60"]));
  const [confined, plain] = [times.required, times.off].map((ms) => percentile(ms, 0.5));
  return [
    {
      work: `A confined start, with ${ENTRIES} entries in the home folder`,
      beside: "unconfined",
      measured: `${confined.toFixed(1)} ms and ${plain.toFixed(1)} ms`,
      result: confined - plain,
      unit: " ms",
      digits: 0,
      most: 100,
      aim: 50,
    },
  ];
}
