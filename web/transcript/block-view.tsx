// One block of a transcript. What is said, and an error, are shown; prompts, thoughts and tool calls are folded.

import {
  Brain,
  ChevronRight,
  CircleAlert,
  MessageSquareText,
  ShieldQuestion,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { createContext, memo, type ReactNode, useContext, useState } from "react";
import { Markdown } from "../ui/markdown.tsx";
import { Status } from "../ui/status.tsx";
import { useWords, wordFor } from "../words/index.ts";
import type { Block } from "./blocks.ts";

/** "failed" and "answer" stand alone only until their call or their request is loaded. */
const ICONS = {
  prompt: MessageSquareText,
  thought: Brain,
  tool: Wrench,
  failed: Wrench,
  output: SquareTerminal,
  permission: ShieldQuestion,
  answer: ShieldQuestion,
};

/** The keys of the open blocks. A row that is scrolled out of sight loses its own state. */
export const Unfolded = createContext(new Set<string>());

export const BlockView = memo(function BlockView({ block }: { block: Block }): ReactNode {
  const w = useWords();
  const unfolded = useContext(Unfolded);
  const [open, setOpen] = useState(unfolded.has(block.key));
  const { kind, text, output, key, role, failed } = block;
  if (kind === "text") return <Markdown className="said" text={text} />;
  if (kind === "message") {
    return (
      <div className="interjected">
        <p className="message">
          <span className="tag">{w.transcript.to(wordFor(w.role, role))}</span>
          <span className="grow">{text}</span>
        </p>
      </div>
    );
  }
  if (kind === "error") {
    return (
      <div className="interjected">
        <div className="notice bad small">
          <CircleAlert />
          <div>
            <strong>{w.transcript.error}</strong>
            <p className="detail">{text}</p>
          </div>
        </div>
      </div>
    );
  }

  const Icon = ICONS[kind];
  const toggle = (): void => {
    if (!unfolded.delete(key)) unfolded.add(key);
    setOpen(!open);
  };
  const titled = kind === "tool" || kind === "failed" || kind === "permission";
  const asks = kind === "permission" || kind === "answer";
  const long = text.length > 30 || text.includes("\n");
  return (
    <div className="fold">
      <button type="button" aria-expanded={open} onClick={toggle}>
        <Icon />
        {asks && <span className="figure">{w.transcript.permission}</span>}
        {titled && <span className="clip mono">{text.slice(0, 200)}</span>}
        {!titled && !asks && <span className="clip">{w.transcript[kind]}</span>}
        {asks && <span className="tag clip">{output || w.transcript.unanswered}</span>}
        {(failed || kind === "failed") && <Status state="failed" />}
        <ChevronRight className="chevron" />
      </button>
      {open && (kind === "prompt" || kind === "thought") && <Markdown className="folded" text={text} />}
      {open && titled && (long || kind !== "tool") && <pre>{text}</pre>}
      {open && asks && <p className="folded">{output || w.transcript.unanswered}</p>}
      {open && (kind === "tool" || kind === "output") && <pre>{output || w.goal.noOutput}</pre>}
    </div>
  );
});
