import { expect, onTestFinished, test } from "vitest";
import { TurnUpdates } from "../../src/agents/updates.ts";
import { backlog } from "../../src/system/backlog.ts";
import { createMasker } from "../../src/system/secrets/masking.ts";
import { countdown } from "../../src/system/time-limits.ts";
import { Transcript } from "../../src/worker/turns/transcript.ts";
import { act, scripted } from "./scripted.ts";
import { open } from "./support.ts";

const PIECE = "x".repeat(50_000);

/** A transcript whose store takes nothing until `release`. */
function stuckTranscript() {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  onTestFinished(release);
  const stored: string[] = [];
  const transcript = new Transcript(createMasker([]), { session: "S1", role: "owner" }, async (batch) => {
    await released;
    stored.push(...batch.map(({ text }) => text));
  });
  return { transcript, stored, release };
}

test("an agent waits for a store that is behind, is not taken for silent, and loses nothing", async () => {
  const { transcript, stored, release } = stuckTranscript();
  let read = 0;
  let filled = (): void => {};
  // A short prompt, since the time that the agent takes to read it counts as silence.
  const steps = [{ flood: { text: PIECE, times: 200 } }];
  const session = await open(scripted());
  const full = new Promise<void>((resolve) => {
    filled = resolve;
  });
  const turn = act(session, steps, {
    silenceSeconds: 3,
    onEvent({ kind, text }) {
      read += text.length;
      transcript.add(kind, text);
      if (backlog.full) filled();
    },
  });
  await full;
  await new Promise<void>((resolve) => countdown(3.5, resolve));
  expect(read).toBeLessThan(60 * PIECE.length);

  release();
  expect((await turn).outcome).toEqual({ kind: "ended" });
  await transcript.close();
  expect(stored.join("").length).toBe(200 * PIECE.length);
  expect(backlog.full).toBeNull();
});

test("the last words of an agent that exits while it is made to wait are read", async () => {
  const { transcript } = stuckTranscript();
  transcript.add("text", PIECE.repeat(50));
  const steps = [{ say: "One." }, { sleep: 200 }, { say: "Two." }, { sleep: 200 }, { exit: 1 }];
  const { outcome, all } = await act(await open(scripted()), steps);
  expect(backlog.full).not.toBeNull();
  expect([outcome, all("text")]).toMatchObject([{ reason: "exited" }, "One.Two."]);
});

test("a batch that is refused holds nobody up", async () => {
  const transcript = new Transcript(createMasker([]), { session: "S1", role: "owner" }, () =>
    Promise.reject(new Error("No.")),
  );
  transcript.add("text", PIECE.repeat(50));
  const { full } = backlog;
  expect(full).not.toBeNull();
  await expect(transcript.close()).rejects.toThrow("No.");
  await full;
});

test("a turn forgets the output of calls that finished long ago, and never that of one which runs", () => {
  const output: string[] = [];
  const updates = new TurnUpdates(null, ({ kind, text }) => kind === "output" && output.push(text));
  const show = (toolCallId: string, sessionUpdate: string, status: string, text: string): boolean =>
    updates.read({
      sessionUpdate,
      toolCallId,
      status,
      content: [{ type: "content", content: { type: "text", text } }],
    });
  show("running", "tool_call", "in_progress", "a");
  for (let n = 0; n < 100; n++) show(`${n}`, "tool_call", "completed", PIECE);
  output.length = 0;

  show("running", "tool_call_update", "in_progress", "ab");
  show("99", "tool_call_update", "completed", `${PIECE}c`);
  show("0", "tool_call_update", "completed", `${PIECE}d`);
  expect(output).toEqual(["b", "c", `${PIECE}d`]);
  expect(updates.toolRunning).toBe(true);
});
