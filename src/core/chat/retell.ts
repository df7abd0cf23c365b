// A chat as text of a bounded length, with an account of what did not fit.

import { clip, count, paragraphs } from "../words.ts";

export interface Utterance {
  by: "user" | "agent";
  text: string;
  images?: number;
}

export interface Retelling {
  text: string;
  /** How many turns are missing. They are those that follow the first. */
  turnsLeftOut: number;
  /** How many messages lack their middle. */
  shortened: number;
  /** How many images the chat has. Text holds none of them. */
  images: number;
}

/** What one message may keep, in characters. Each is tried in turn, before any turn is left out. */
const CAPS = [Number.POSITIVE_INFINITY, 32_000, 16_000, 8000, 4000, 2000, 1000];
/** Room for the line that stands for the turns which are left out. */
const GAP_CHARACTERS = 50;

/** Each of `turns` is what was said in it, in order. */
export function retell(turns: readonly Utterance[][], most: number): Retelling {
  const tell = (cap: number): string[] => turns.map((turn) => paragraphs(...turn.map((said) => describe(said, cap))));
  const sizeOf = (texts: string[]): number => texts.reduce((sum, { length }) => sum + length + 2, 0);
  const cap = CAPS.find((each) => sizeOf(tell(each)) <= most) ?? Math.min(...CAPS);
  const texts = tell(cap);
  let turnsLeftOut = 0;
  if (sizeOf(texts) > most) {
    for (let size = sizeOf(texts) + GAP_CHARACTERS; size > most && turnsLeftOut < texts.length - 2; ) {
      size -= sizeOf([texts[++turnsLeftOut] ?? ""]);
    }
  }
  if (turnsLeftOut > 0) texts.splice(1, turnsLeftOut, `[… ${count(turnsLeftOut, "turn")} left out …]`);
  const text = paragraphs(...texts);
  const kept = turns.toSpliced(1, turnsLeftOut).flat();
  return {
    // Only turns with dozens of adjustments are still too long.
    text: clip(text, most),
    turnsLeftOut,
    shortened: Math.max(kept.filter((said) => said.text.length > cap).length, Number(text.length > most)),
    images: turns.flat().reduce((sum, { images = 0 }) => sum + images, 0),
  };
}

function describe({ by, text, images }: Utterance, cap: number): string {
  return `The ${by}: ${clip(text, cap)}${images ? ` [with ${count(images, "image")}, not given here]` : ""}`;
}
