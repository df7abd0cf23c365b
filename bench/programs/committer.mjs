// Commits to one plan of the store in the environment for some seconds, as a worker does, and prints how many times.
// Each commit is either a command or a batch of transcript.

import { thisProcessAs } from "../../src/store/holders.ts";
import { openStore } from "../../src/store/store.ts";

const [kind, seconds, ...plans] = process.argv.slice(2);
const store = await openStore(process.env.STEADYHAND_HOME, { create: false });
const holder = thisProcessAs(`bench-${process.pid}`);
await store.holders.beat(holder, 600);

async function commitsTo(id) {
  const { plan } = await store.plans.takeLease(id, null, holder.id);
  const fence = { goal: null, epoch: plan.epoch };
  const batch = [{ session: "bench", role: "owner", kind: "text", text: "Some words of an agent. ".repeat(8) }];
  let made = 0;
  for (const end = performance.now() + seconds * 1000; performance.now() < end; made++) {
    await (kind === "command"
      ? store.plans.commit(id, { type: "note", text: "A note." })
      : store.transcripts.append(id, fence, batch));
  }
  return made;
}

console.log((await Promise.all(plans.map(commitsTo))).reduce((sum, made) => sum + made));
await store.close();
