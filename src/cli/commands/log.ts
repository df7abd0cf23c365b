// log: a plan's ledger, or its transcripts.

import { goalOf } from "../../core/change.ts";
import { publicEntry } from "../../store/ledger.ts";
import type { StoredChunk } from "../../store/transcripts.ts";
import { dateAndTime, describeEntry } from "../describe.ts";
import { type Colors, colorsFor, type Printing, pour, toJson } from "../output.ts";
import { withPlan } from "../with-store.ts";

interface LogOptions extends Printing {
  goal?: string;
  transcript?: boolean;
}

export function log(id: string | undefined, options: LogOptions): Promise<void> {
  return withPlan(id, async ({ store, plan, revision }) => {
    const goal = options.goal === undefined ? null : goalOf(plan, options.goal).id;
    const colors = colorsFor(process.stdout);
    if (options.transcript) return pourTranscript(store.transcripts.read(plan.id, goal), options, colors);
    for await (const entry of store.ledger.entries(plan.id, 0, revision)) {
      if (goal !== null && entry.goal !== goal) continue;
      const when = `${String(entry.revision).padStart(4)} ${dateAndTime(entry.at)}`;
      if (!(await pour(`${options.json ? toJson(publicEntry(entry)) : describeEntry(entry, when, colors)}\n`))) return;
    }
  });
}

async function pourTranscript(chunks: AsyncIterable<StoredChunk>, { json }: Printing, colors: Colors): Promise<void> {
  let last = "";
  for await (const chunk of chunks) {
    const heading = `${chunk.goal ?? "plan"} ${chunk.role}: ${chunk.kind}`;
    const opens = heading !== last || chunk.kind === "tool" || chunk.kind === "prompt";
    const text = `${opens ? `${last && "\n\n"}${colors.dim(`── ${heading}`)}\n` : ""}${chunk.text}`;
    if (!(await pour(json ? `${toJson({ ...chunk, at: new Date(chunk.at).toISOString() })}\n` : text))) return;
    last = heading;
  }
  if (last && !json) await pour("\n");
}
