// How long a user waits for the first prompt of a second plan, where setup is a large `npm ci`.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rig } from "../rig.mjs";
import { flushDisks, percentile, ratio, timed } from "../timing.mjs";
import { briefOf } from "../work.mjs";

const MEGABYTES_A_PACKAGE = 5;
const FILES_A_PACKAGE = 400;
const PROJECT = {
  ".gitignore": "node_modules\n",
  ".npmrc": "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n",
  "steadyhand.json": JSON.stringify({ setup: "npm ci" }),
};

/** Commits packages and a lock file that names them. Their text repeats, so that the archives are small. */
function addPackages({ root, repo, run }, count) {
  const folder = join(root, "package");
  for (const path of [folder, join(repo, "vendor")]) mkdirSync(path);
  for (let n = 0; n < FILES_A_PACKAGE; n++) {
    const text = Buffer.alloc((MEGABYTES_A_PACKAGE * 1e6) / FILES_A_PACKAGE, `exports.value = ${n};\n`);
    writeFileSync(join(folder, `file${n}.js`), text);
  }
  const dependencies = {};
  for (let n = 0; n < count; n++) {
    const name = `part-${n}`;
    writeFileSync(join(folder, "package.json"), JSON.stringify({ name, version: "1.0.0" }));
    run("tar", ["-czf", `vendor/${name}.tgz`, "-C", root, "package"]);
    dependencies[name] = `file:vendor/${name}.tgz`;
  }
  writeFileSync(join(repo, "package.json"), JSON.stringify({ name: "project", private: true, dependencies }));
  run("npm", ["install"]);
  run("git", ["add", "-A"]);
  run("git", ["commit", "-qm", "Add the packages"]);
}

export function measure({ small }) {
  const megabytes = small ? 20 : 500;
  const project = rig(undefined, PROJECT, ["npm", "tar", "gzip"]);
  const { repo, run, runPlan, promptTimes } = project;
  addPackages(project, megabytes / MEGABYTES_A_PACKAGE);
  runPlan(briefOf(1, { title: "First" }));

  const round = (_, number) => {
    // The user has worked on meanwhile, so the next plan starts from another commit.
    writeFileSync(join(repo, "notes.md"), `Notes ${number}.\n`);
    run("git", ["add", "-A"]);
    run("git", ["commit", "-qm", "Take notes"]);
    flushDisks();
    const [waited] = promptTimes(briefOf(1, { title: `Next ${number}` }));
    rmSync(join(repo, "node_modules"), { recursive: true });
    flushDisks();
    return { waited, install: timed(() => run("npm", ["ci"])) };
  };
  const rounds = Array.from({ length: small ? 1 : 5 }, round);
  const [waited, install] = ["waited", "install"].map((side) =>
    percentile(
      rounds.map((times) => times[side]),
      0.5,
    ),
  );
  return [
    {
      work: `A second plan with a ${megabytes} MB install, start to first prompt`,
      beside: "one `npm ci` there",
      ...ratio(waited / 1000, install / 1000, "s"),
      most: 0.2,
      aim: 0.05,
    },
  ];
}
