// A process that opens the store, says so, and on a word from its parent writes notes as fast as it can.

import { once } from "node:events";
import { openStore } from "../../src/store/store.ts";

const [home, name, notes] = process.argv.slice(2);
const store = await openStore(home, { create: false });
console.log("ready");
await once(process.stdin.resume(), "end");
for (let n = 0; n < Number(notes); n++) await store.plans.commit("greet", { type: "note", text: `${name} ${n}` });
await store.close();
