// Times that keep up with the clock.

import { type ReactNode, useEffect, useState } from "react";
import { useFormat } from "../words/format.ts";

export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

export function Ago({ at }: { at: string }): ReactNode {
  const f = useFormat();
  return (
    <time dateTime={at} title={f.moment(at)}>
      {f.ago(at, useNow(30_000))}
    </time>
  );
}

export function Elapsed({ since }: { since: string }): ReactNode {
  const seconds = Math.floor((useNow(1000) - Date.parse(since)) / 1000);
  return <span className="figure">{useFormat().duration(Math.max(seconds, 0) * 1000)}</span>;
}
