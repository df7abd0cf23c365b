// A state as a mark and a word, the same wherever it is shown. Colour is never the only sign.

import {
  Ban,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleStop,
  CircleX,
  Clock,
  LoaderCircle,
  type LucideIcon,
  PencilLine,
  Split,
} from "lucide-react";
import type { ReactNode } from "react";
import { useWords, type Words } from "../words/index.ts";

type State = keyof Words["state"];
export type Tone = "busy" | "good" | "bad" | "warn" | "quiet";
type Look = [tone: Tone, icon: LucideIcon];

const BUSY: Look = ["busy", LoaderCircle];
const GOOD: Look = ["good", CircleCheck];
const ASKS: Look = ["warn", CircleAlert];
const WAITS: Look = ["warn", Clock];
const NOT_YET: Look = ["quiet", CircleDashed];

const LOOKS: Record<State, Look> = {
  running: BUSY,
  planning: BUSY,
  working: BUSY,
  checking: BUSY,
  reviewing: BUSY,
  arbitrating: BUSY,
  landing: BUSY,
  done: GOOD,
  pass: GOOD,
  ready: GOOD,
  approve: GOOD,
  arrived: GOOD,
  in_place: GOOD,
  outdated: ASKS,
  needs_you: ASKS,
  revise: ASKS,
  unread: ASKS,
  waiting: WAITS,
  limited: WAITS,
  unavailable: WAITS,
  pending: NOT_YET,
  untried: NOT_YET,
  queued: ["quiet", Clock],
  fail: ["bad", CircleX],
  failed: ["bad", CircleX],
  blocked: ["bad", CircleAlert],
  signed_out: ["bad", CircleAlert],
  draft: ["warn", PencilLine],
  paused: ["warn", CirclePause],
  stopped: ["warn", CircleStop],
  interrupted: ["quiet", CircleStop],
  cancelled: ["quiet", Ban],
  superseded: ["quiet", Split],
};

export function toneOf(state: State): Tone {
  return LOOKS[state][0];
}

/** `still` is for a step that nothing is working on, as in a paused plan. `bare` shows only the mark. */
export function Status({ state, bare, still }: { state: State; bare?: boolean; still?: boolean }): ReactNode {
  const w = useWords();
  const [tone, Icon]: Look = still && LOOKS[state] === BUSY ? ["quiet", CirclePause] : LOOKS[state];
  return (
    <span className={`status ${tone} ${bare ? "bare" : ""}`} title={bare ? w.state[state] : undefined}>
      <Icon className={tone === "busy" ? "spin" : ""} />
      <span className={bare ? "unseen" : ""}>{w.state[state]}</span>
    </span>
  );
}
