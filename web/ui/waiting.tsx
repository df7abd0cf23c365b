// Why a goal or a turn waits for an agent, and until when.

import { Clock } from "lucide-react";
import type { ReactNode } from "react";
import type { GoalView } from "../api/types.ts";
import { useFormat } from "../words/format.ts";
import { useWords } from "../words/index.ts";

export function Waiting({ waiting }: { waiting: GoalView["waiting"] }): ReactNode {
  const w = useWords();
  const f = useFormat();
  if (!waiting) return null;
  return (
    <p className="notice warn small">
      <Clock />
      {waiting.reason} {waiting.until && w.nextTry(f.moment(waiting.until))}
    </p>
  );
}
