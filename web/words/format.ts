// Numbers and times as the page's language writes them.

import type { PlanView } from "../api/types.ts";
import { useWords, type Words } from "./index.ts";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

function formatFor(w: Words) {
  const compact = new Intl.NumberFormat(w.locale, { notation: "compact", maximumFractionDigits: 1 });
  const relative = new Intl.RelativeTimeFormat(w.locale);
  const time = new Intl.DateTimeFormat(w.locale, { timeStyle: "medium", hourCycle: "h23" });
  const date = new Intl.DateTimeFormat(w.locale, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
  const dollars = (cost: number): string => `$${cost.toFixed(2)}`;
  return {
    number: compact.format,
    dollars,
    /** With its date, unless that is today. */
    moment(at: string): string {
      const then = new Date(at);
      return (then.toDateString() === new Date().toDateString() ? time : date).format(then);
    },
    ago(at: string, now: number): string {
      const ms = now - Date.parse(at);
      const unit = UNITS.find(([, length]) => ms >= length);
      return unit ? relative.format(-Math.floor(ms / unit[1]), unit[0]) : w.time.now;
    },
    duration(ms: number): string {
      const seconds = Math.round(ms / 1000);
      const minutes = Math.floor(seconds / 60);
      if (minutes >= 60) return `${w.time.hours(Math.floor(minutes / 60))} ${w.time.minutes(minutes % 60)}`;
      if (minutes > 0) return `${w.time.minutes(minutes)} ${w.time.seconds(seconds % 60)}`;
      return w.time.seconds(seconds < 10 ? Math.ceil(ms / 100) / 10 : seconds);
    },
    /** Leaves out what no agent reported. */
    usage({ tokens, cost }: Pick<PlanView["spent"], "tokens" | "cost">): string {
      const parts = [tokens !== null && w.tokens(compact.format(tokens)), cost !== null && dollars(cost)];
      return parts.filter(Boolean).join(" · ");
    },
  };
}

const formats = new Map<Words, ReturnType<typeof formatFor>>();

export function useFormat(): ReturnType<typeof formatFor> {
  const w = useWords();
  const format = formats.get(w) ?? formatFor(w);
  formats.set(w, format);
  return format;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

export function folderName(path: string): string {
  return path.split("/").findLast(Boolean) ?? path;
}
