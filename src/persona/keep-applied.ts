// Keeps the persona applied for as long as `serve` runs: after each change, and again while anything is left undone.

import { existsSync, statSync, watch } from "node:fs";
import { join } from "node:path";
import type { LongRunning } from "../app/process/long-running.ts";
import { PERSONA_FILE } from "../config/persona-file.ts";
import { messageOf } from "../core/errors.ts";
import { Wakeup } from "../store/watch.ts";
import { applyPersona } from "./apply.ts";
import { ApplyRecord } from "./record.ts";
import { type ApplyState, isSettled, retrySeconds } from "./rules/apply.ts";

const FILES = [PERSONA_FILE, "config.json"];
/** For what a watch on the home does not see: a change behind a link, and what another process's apply left undone. */
const LOOK_MS = 30_000;

function stampOf(home: string): string {
  const stats = FILES.map((name) => statSync(join(home, name), { throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.ino} ${stat?.size} ${stat?.mtimeMs}`).join();
}

async function applyOnce({ context, stop }: LongRunning): Promise<{ state: ApplyState; news: string }> {
  try {
    const { state, targets } = await applyPersona(context, { waitSeconds: 0, stop });
    const told = targets.filter((answer) => answer.state !== "in_place");
    return { state, news: told.map((one) => `Persona, ${one.target}: ${one.state}. ${one.reason}`).join("\n") };
  } catch (error) {
    return { state: "failed", news: stop.aborted ? "" : `The persona was not applied. ${messageOf(error)}` };
  }
}

/** Resolves when `stop` aborts, and never rejects. */
export async function keepPersonaApplied(runtime: LongRunning): Promise<void> {
  const { context, stop, host } = runtime;
  const { home } = context;
  const wakeup = new Wakeup();
  stop.addEventListener("abort", wakeup.wake);
  try {
    watch(home, { signal: stop }, (_, name) => FILES.includes(String(name)) && wakeup.wake()).on("error", () => {});
  } catch {} // the system has no watches left, and the slow look remains

  let seen = "";
  let told = "";
  let retry: { tries: number; at: number } | null = null;
  const isDue = (): boolean => {
    try {
      const before = seen;
      seen = stampOf(home);
      if (seen !== before) retry = null;
      if (!existsSync(join(home, PERSONA_FILE))) return false;
      if (retry) return performance.now() >= retry.at;
      return seen !== before || !new ApplyRecord(home).now.last.every(isSettled);
    } catch {
      return !retry || performance.now() >= retry.at; // the apply says what cannot be read
    }
  };
  while (!stop.aborted) {
    if (isDue()) {
      const { state, news } = await applyOnce(runtime);
      if (news && news !== told) host().progress(news);
      told = isSettled({ state }) ? "" : news;
      const tries: number = (retry?.tries ?? 0) + 1;
      retry = isSettled({ state }) ? null : { tries, at: performance.now() + retrySeconds(state, tries) * 1000 };
    }
    await wakeup.wait(Math.min(LOOK_MS, retry ? Math.max(retry.at - performance.now(), 100) : LOOK_MS));
  }
}
