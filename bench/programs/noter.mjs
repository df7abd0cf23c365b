// Commits notes to a plan as `steer note` does, one transaction each, until it has the given number of revisions.

import { openStore } from "../../src/store/store.ts";

const [id, wanted] = process.argv.slice(2);
const store = await openStore(process.env.STEADYHAND_HOME, { create: false });
for (let { revision } = await store.plans.read(id); revision < Number(wanted); ) {
  ({ revision } = await store.plans.commit(id, { type: "note", text: `The note after ${revision}.` }));
}
await store.close();
