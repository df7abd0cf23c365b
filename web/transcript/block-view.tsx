// One block of a transcript. What an agent says is shown; its prompts, thoughts and tool calls are folded.

import { Brain, ChevronRight, MessageSquareText, SquareTerminal, Wrench } from "lucide-react";
import { createContext, memo, type ReactNode, useContext, useState } from "react";
import { Markdown } from "../ui/markdown.tsx";
import { useWords } from "../words/index.ts";
import type { Block } from "./blocks.ts";

const ICONS = { prompt: MessageSquareText, thought: Brain, tool: Wrench, output: SquareTerminal };

/** The keys of the open blocks. A row that is scrolled out of sight loses its own state. */
export const Unfolded = createContext(new Set<string>());

export const BlockView = memo(function BlockView({ block }: { block: Block }): ReactNode {
  const w = useWords();
  const unfolded = useContext(Unfolded);
  const [open, setOpen] = useState(unfolded.has(block.key));
  const { kind, text, output, key } = block;
  if (kind === "text") return <Markdown className="said" text={text} />;

  const Icon = ICONS[kind];
  const toggle = (): void => {
    if (!unfolded.delete(key)) unfolded.add(key);
    setOpen(!open);
  };
  const long = text.length > 60 || text.includes("\n");
  return (
    <div className="fold">
      <button type="button" aria-expanded={open} onClick={toggle}>
        <Icon />
        <span className={kind === "tool" ? "clip mono" : "clip"}>
          {kind === "tool" ? text.slice(0, 200) : w.transcript[kind]}
        </span>
        <ChevronRight className="chevron" />
      </button>
      {open && (kind === "prompt" || kind === "thought") && <Markdown className="folded" text={text} />}
      {open && kind === "tool" && long && <pre>{text}</pre>}
      {open && (kind === "tool" || kind === "output") && <pre>{output || w.goal.noOutput}</pre>}
    </div>
  );
});
