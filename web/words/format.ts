// Numbers and times as the page's language writes them.

import type { PlanView } from "../api/types.ts";
import { useWords, type Words } from "./index.ts";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

interface Format {
  number(value: number): string;
  dollars(cost: number): string;
  /** With its date, unless that is today. */
  moment(at: string): string;
  ago(at: string, now: number): string;
  duration(ms: number): string;
  /** Leaves out what no agent reported. */
  usage(spent: Pick<PlanView["spent"], "tokens" | "cost" | "atLeast">): string;
  /** A sum as it is written, marked if it lacks the figure of some turns. */
  sum(spent: Pick<PlanView["spent"], "atLeast">, figure: "tokens" | "cost", written: string): string;
}

function formatFor(w: Words): Format {
  const compact = new Intl.NumberFormat(w.locale, { notation: "compact", maximumFractionDigits: 1 });
  const relative = new Intl.RelativeTimeFormat(w.locale);
  const time = new Intl.DateTimeFormat(w.locale, { timeStyle: "medium", hourCycle: "h23" });
  const date = new Intl.DateTimeFormat(w.locale, { dateStyle: "medium", timeStyle: "short", hourCycle: "h23" });
  const dollars = (cost: number): string => `$${cost.toFixed(2)}`;
  const sum: Format["sum"] = ({ atLeast }, figure, written) =>
    atLeast?.includes(figure) ? w.atLeast(written) : written;
  return {
    sum,
    number: compact.format,
    dollars,
    moment(at) {
      const then = new Date(at);
      return (then.toDateString() === new Date().toDateString() ? time : date).format(then);
    },
    ago(at, now) {
      const ms = now - Date.parse(at);
      const unit = UNITS.find(([, length]) => ms >= length);
      return unit ? relative.format(-Math.floor(ms / unit[1]), unit[0]) : w.time.now;
    },
    duration(ms) {
      const seconds = Math.round(ms / 1000);
      const minutes = Math.floor(seconds / 60);
      if (minutes >= 60) return `${w.time.hours(Math.floor(minutes / 60))} ${w.time.minutes(minutes % 60)}`;
      if (minutes > 0) return `${w.time.minutes(minutes)} ${w.time.seconds(seconds % 60)}`;
      return w.time.seconds(seconds < 10 ? Math.ceil(ms / 100) / 10 : seconds);
    },
    usage(spent) {
      const { tokens, cost } = spent;
      const parts = [
        tokens !== null && sum(spent, "tokens", w.tokens(compact.format(tokens))),
        cost !== null && sum(spent, "cost", dollars(cost)),
      ];
      return parts.filter(Boolean).join(" · ");
    },
  };
}

const formats = new Map<Words, Format>();

export function useFormat(): Format {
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
