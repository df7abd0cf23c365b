// Reads what the hooks wrote: a file for each process, with a JSON record on each line.

import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import * as z from "zod";
import { whoEnded } from "./early-exit.ts";
import { findFiles, isScriptOfAssertions, readCode } from "./files.ts";
import { type Findings, RUNNERS } from "./findings.ts";
import { isLoadError } from "./load-errors.ts";

const text = z.string();
const recordSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("begin"), runner: z.enum(RUNNERS), file: text.optional() }),
  z.object({ type: z.literal("end") }),
  // Whether every test that node:test knows of so far is over.
  z.object({ type: z.literal("idle"), idle: z.boolean() }),
  z.object({
    type: z.literal("test"),
    names: z.array(text),
    file: text.optional(),
    status: z.enum(["passed", "failed", "skipped"]),
    message: text.optional(),
  }),
  // A failure that is no test's.
  z.object({ type: z.literal("error"), message: text }),
  // A file that `node --test` reports as a whole: it had no test, or its process failed.
  z.object({ type: z.literal("file"), file: text, failure: text.optional() }),
  z.object({
    type: z.literal("exit"),
    script: text.optional(),
    code: text.optional(),
    isTest: z.boolean(),
    startedBy: z.array(text),
    stack: z.array(text).optional(),
    line: z.int().optional(),
  }),
]);
type HookRecord = z.infer<typeof recordSchema>;

export async function readRecords(folder: string, findings: Findings): Promise<void> {
  const wholeFiles: Extract<HookRecord, { type: "file" }>[] = [];
  const filesWithRunner = new Set<string | undefined>();
  for (const path of findFiles(folder, "*").sort()) {
    let run: "none" | "busy" | "idle" | "ended" = "none";
    for await (const record of recordsIn(path)) {
      switch (record.type) {
        case "begin":
          findings.runners.add(record.runner);
          filesWithRunner.add(record.file);
          run = "busy";
          break;
        case "idle":
          if (run !== "ended") run = record.idle ? "idle" : "busy";
          break;
        case "end":
          run = "ended";
          break;
        case "test":
          findings.addTest(record);
          break;
        case "error":
          findings.addError(record.message);
          break;
        case "file":
          wholeFiles.push(record);
          break;
        case "exit": {
          const who = whoEnded(record, findings.root);
          if (run === "idle" && who === "test") run = "ended";
          if (run === "none" && who === "code under test") findings.cutShort ??= record.isTest ? "runner" : "script";
        }
      }
    }
    if (run === "busy" || run === "idle") findings.addUnfinishedRun();
  }
  for (const { file, failure } of wholeFiles) {
    const isTest = !filesWithRunner.has(file) && isScriptOfAssertions(readCode(file) ?? "");
    if (failure === undefined) {
      if (isTest) findings.addTest({ names: [file], file, status: "passed" });
    } else if (isTest && !failure.split("\n").some(isLoadError)) {
      findings.addTest({ names: [file], file, status: "failed", message: failure });
    } else {
      findings.addError(failure);
    }
  }
}

/** Leaves out a line that is no record, such as the last of a process that was killed. */
async function* recordsIn(path: string): AsyncGenerator<HookRecord> {
  for await (const line of createInterface({ input: createReadStream(path) })) {
    try {
      yield recordSchema.parse(JSON.parse(line));
    } catch {}
  }
}
