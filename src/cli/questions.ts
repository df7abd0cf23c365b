// Asks the user at a terminal a plan's questions as they come, while its other goals go on.

import { spawnSync } from "node:child_process";
import { answerQuestion } from "../app/plans/answer-question.ts";
import { hasCode } from "../core/errors.ts";
import type { Actor } from "../core/plan/commands.ts";
import type { Plan } from "../core/plan/state.ts";
import { type OpenQuestion, openQuestions } from "../core/views/status.ts";
import { Wakeup, watchPlan } from "../store/watch.ts";
import { stripControl } from "../system/text.ts";
import type { Host } from "../worker/host.ts";
import type { LiveView } from "./live.ts";
import { writeWrapped } from "./output.ts";

export interface Asking {
  host: Host;
  id: string;
  by: Actor;
  live: LiveView;
  output: NodeJS.WriteStream;
  stop: AbortSignal;
}

/** Drives the plan again after each answer. Resolves once it is owed no work and has no question that was not asked. */
export async function driveAndAsk(asking: Asking, drive: () => Promise<void>): Promise<void> {
  const put = new Set<string>();
  for (let settled = true; settled && !asking.stop.aborted; ) {
    const failed = new AbortController();
    const wakeup = new Wakeup();
    let driving = true;
    const driven = drive().finally(() => {
      driving = false;
      wakeup.wake();
    });
    driven.catch(() => failed.abort());
    const stop = AbortSignal.any([asking.stop, failed.signal]);
    settled = false;
    try {
      for (;;) {
        const wasOver = !driving;
        const { plan } = await asking.host.store.plans.read(asking.id);
        const question = askable(plan).find((each) => !put.has(keyOf(each)));
        if (stop.aborted) break;
        if (question && hasKeyboard()) {
          const isSettled = await ask({ ...asking, stop }, question);
          if (!isSettled) put.add(keyOf(question));
          settled ||= isSettled;
          if (settled && !driving) break;
        } else if (wasOver) break;
        else await wakeup.wait(question ? BACKGROUND_MS : LOOK_MS);
      }
    } finally {
      await driven;
    }
  }
}

const LOOK_MS = 200;
const BACKGROUND_MS = 2000;

function askable(plan: Plan): OpenQuestion[] {
  return plan.phase.kind === "active" ? openQuestions(plan) : [];
}

function keyOf({ about }: OpenQuestion): string {
  return about.join();
}

/** The system would stop a job in the shell's background that reads the terminal, and its agents' work with it. */
function hasKeyboard(): boolean {
  const { stdout } = spawnSync("ps", ["-o", "pgid=,tpgid=", "-p", String(process.pid)], { encoding: "utf8" });
  const [own, front] = (stdout ?? "").trim().split(/\s+/).map(Number);
  return !front || front < 0 || own === front;
}

/** False if the user leaves it open. The prompt goes away if the question is answered somewhere else. */
async function ask({ host, id, by, live, output, stop }: Asking, question: OpenQuestion): Promise<boolean> {
  const isOpen = (plan: Plan): boolean => askable(plan).some((each) => keyOf(each) === keyOf(question));
  const over = new AbortController();
  const wakeup = new Wakeup();
  const watching = (async (): Promise<void> => {
    for await (const { plan } of watchPlan(host.store.plans, id, wakeup))
      if (over.signal.aborted || !isOpen(plan)) break;
  })()
    .catch(() => {}) // a store that fails is the worker's to report
    .finally(() => over.abort());
  const text = await live.suspend(() => prompt(question, output, AbortSignal.any([stop, over.signal])));
  over.abort();
  wakeup.wake();
  await watching;
  if (!isOpen((await host.store.plans.read(id)).plan)) return true;
  if (!text) return false;
  try {
    const questionId = question.kind === "agents" ? undefined : question.id;
    await answerQuestion(host, id, { type: "answer", goal: question.answerTo, questionId, text, accept: false, by });
  } catch (error) {
    if (!hasCode(error, "NO_QUESTION", "WRONG_STATE", "USER_ONLY")) throw error;
    live.notice(error.message);
    return !hasCode(error, "USER_ONLY");
  }
  return true;
}

async function prompt(question: OpenQuestion, output: NodeJS.WriteStream, signal: AbortSignal): Promise<string> {
  const { confirm, text } = await import("@clack/prompts");
  if (signal.aborted) return "";
  writeWrapped(output, `\n${stripControl(question.text)}\n`);
  if (question.kind === "agents")
    return (await confirm({ message: "Try again now?", output, signal })) === true ? "Try again." : "";
  const answer = await text({ message: "Your answer (Enter alone leaves it for later)", output, signal });
  return typeof answer === "string" ? answer.trim() : "";
}
