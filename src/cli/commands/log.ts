// log: a plan's ledger, or its transcripts.

import { goalOrPlanning, publicId } from "../../core/plan/find-goals.ts";
import { publicEntry } from "../../store/ledger.ts";
import type { StoredPlan } from "../../store/plan-rows.ts";
import type { StoredChunk } from "../../store/transcripts.ts";
import { observePlan } from "../../store/watch.ts";
import { toJson } from "../../system/text.ts";
import { iso } from "../../system/time-formats.ts";
import { dateAndTime, describeEntry } from "../describe.ts";
import { interruptible } from "../interruptible.ts";
import { type Colors, colorsFor, fitTo, type Printing, writeLong } from "../output.ts";
import { withPlan } from "../with-store.ts";

interface LogOptions extends Printing {
  goal?: string;
  transcript?: boolean;
  all?: boolean;
  follow?: boolean;
}

export function log(id: string | undefined, options: LogOptions): Promise<void> {
  return withPlan(id, async ({ store, plan, revision }) => {
    const goal = options.goal === undefined ? null : goalOrPlanning(plan, options.goal).id;
    const colors = colorsFor(process.stdout);
    const describeChunk = chunkDescriber(colors);
    let shown = options.all || options.transcript ? 0 : await store.ledger.before(plan);

    /** False once nobody reads. */
    const printNew = async ({ plan, revision: through }: StoredPlan): Promise<boolean> => {
      if (options.transcript) {
        for await (const chunk of store.transcripts.read(options.all ? { ...plan, edition: 1 } : plan, goal, shown)) {
          shown = chunk.position;
          const json = { ...chunk, at: iso(chunk.at) };
          if (!(await writeLong(options.json ? `${toJson(json)}\n` : describeChunk(chunk)))) return false;
        }
        return true;
      }
      for await (const entry of store.ledger.entries(plan.id, shown, through)) {
        if (goal !== null && entry.goal !== publicId(goal)) continue;
        const when = `${String(entry.revision).padStart(4)} ${dateAndTime(entry.at)}`;
        if (
          !(await writeLong(
            `${options.json ? toJson(publicEntry(entry)) : fitTo(process.stdout, describeEntry(entry, when, colors))}\n`,
          ))
        )
          return false;
      }
      shown = through;
      return true;
    };
    if (options.follow) await interruptible((signal) => observePlan(store.plans, plan.id, signal, printNew));
    else await printNew({ plan, revision });
    if (options.transcript && shown > 0 && !options.json) await writeLong("\n");
  });
}

/** Each chunk as text, under a heading wherever the speaker or the kind changes. */
function chunkDescriber(colors: Colors): (chunk: StoredChunk) => string {
  let [last, lastRef]: (string | undefined)[] = [""];
  const titles = new Map<string | undefined, string>();
  return ({ goal, role, kind, text, ref }) => {
    if (kind === "tool" && ref) titles.set(ref, text.slice(0, 80).replace(/\s+/g, " "));
    // Output that does not follow its call names it.
    const of = kind === "output" && ref !== lastRef && titles.has(ref) ? ` of ${titles.get(ref)}` : "";
    const heading = `${goal ?? "plan"} ${role}: ${kind}`;
    const opens = heading !== last || ref !== lastRef || kind === "tool" || kind === "prompt";
    lastRef = ref;
    const lead = opens ? `${last && "\n\n"}${colors.dim(`── ${heading}${of}`)}\n` : "";
    last = heading;
    return `${lead}${text}`;
  };
}
