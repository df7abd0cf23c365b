// What the routes for reviewing work answer, for the OpenAPI description.

import * as z from "zod";
import { ROUND_OUTCOMES } from "../core/views/rounds.ts";

const open = z.looseObject;
const text = z.string();
const maybe = text.nullable();
const range = { id: text, goal: maybe, from: text, to: text };

const file = open({
  path: text,
  oldPath: text,
  kind: z.enum(["add", "delete", "modify", "rename"]),
  added: z.int(),
  removed: z.int(),
  binary: z.boolean(),
  bytes: z.int().describe("The size of its patch."),
  oldId: maybe.describe("The id of its content before."),
  newId: maybe,
});

export const DIFF = open({
  ...range,
  diff: text.describe("The patches of the files that were not cut."),
  cut: z.boolean().describe("Some file's patch was too long, and was left out."),
  files: z.array(file.extend({ cut: z.boolean() })),
});

export const CHANGES = open({
  ...range,
  files: z.array(
    file.extend({
      patch: maybe.describe("Null if it was cut."),
      tooLong: z.boolean().describe("`diff?path=` would cut it too."),
      goals: z.array(text).describe("Those that changed it, oldest first."),
      guarded: open({ why: text, tests: z.array(text), accepted: z.boolean() }).nullable(),
    }),
  ),
  notes: z.array(
    open({
      kind: z.enum(["finding", "hint"]),
      goal: text,
      round: z.int(),
      agent: maybe,
      commit: text.describe("The commit that it was made about."),
      text,
      path: maybe,
      line: z.int().nullable().describe("Where its code is in `to`. Null if that is gone, or it names no line."),
      code: maybe.describe("The line as it was in `commit`."),
      changed: z.boolean(),
    }),
  ),
});

export const ROUND = open({
  number: z.int(),
  startedAt: z.iso.datetime(),
  outcome: text.describe(`One of: ${ROUND_OUTCOMES.join(", ")}.`),
  from: maybe.describe("The commit that it began with."),
  commit: maybe.describe("The work as it was handed in."),
  gone: z.boolean().describe("This machine cannot read its commit."),
  message: maybe,
  change: open({
    files: z.int(),
    added: z.int(),
    removed: z.int(),
    withOthers: z.boolean().describe("It also has what landed meanwhile."),
  }).nullable(),
  steps: z.array(
    open({
      kind: text.describe(
        "One of: sent_back, report, checks, review, ruling, question, answer, message, note, landed.",
      ),
    }),
  ),
});

export const OUTPUT = open({
  output: text,
  tests: open({ passed: z.int(), failed: z.int(), skipped: z.int() }).nullable(),
  failed: z.array(open({ name: text, file: maybe, message: text.optional() })).describe("The first few."),
});
