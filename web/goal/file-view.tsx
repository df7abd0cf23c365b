// One file of a diff, with each finding under its line.

import { ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import {
  Decoration,
  Diff,
  type FileData,
  findChangeByNewLineNumber,
  getChangeKey,
  Hunk,
  type HunkTokens,
  markEdits,
  tokenize,
} from "react-diff-view";
import type { Finding } from "../api/types.ts";
import { useWords } from "../words/index.ts";
import type { ChangedFile } from "./diff.ts";

/** In a file with more changed lines than this, the edits within a line are not marked. */
const LINES_MARKED = 1500;

interface FileProps {
  file: ChangedFile;
  findings: Finding[];
  note(finding: Finding): ReactNode;
  opened: boolean;
  children: ReactNode;
}

export function FileView({ file, findings, note, opened, children }: FileProps): ReactNode {
  const w = useWords();
  const [open, setOpen] = useState(opened);
  const { path, oldPath, kind, hunks, added, removed } = file;
  const widgets: Record<string, ReactNode[]> = {};
  const unplaced: ReactNode[] = [];
  for (const finding of findings) {
    const change = finding.line ? findChangeByNewLineNumber(hunks, finding.line) : undefined;
    if (change) widgets[getChangeKey(change)] = [...(widgets[getChangeKey(change)] ?? []), note(finding)];
    else unplaced.push(note(finding));
  }
  return (
    <section className="file" aria-label={path}>
      <header>
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight className="chevron" />
          <span className="mono grow">{oldPath === path ? path : `${oldPath} → ${path}`}</span>
          {kind !== "modify" && <span className="tag">{w.diff.kinds[kind]}</span>}
          <span className="figure small good">+{added}</span>
          <span className="figure small bad">−{removed}</span>
        </button>
        {children}
      </header>
      {open && unplaced}
      {open &&
        (hunks.length > 0 ? <Lines file={file} widgets={widgets} /> : <p className="muted small">{w.diff.noText}</p>)}
    </section>
  );
}

function Lines({ file, widgets }: { file: ChangedFile; widgets: Record<string, ReactNode> }): ReactNode {
  const { hunks, kind, added, removed } = file;
  const small = added + removed <= LINES_MARKED;
  const tokens = useMemo(() => (small ? edits(hunks) : null), [hunks, small]);
  return (
    <Diff viewType="unified" diffType={kind} hunks={hunks} widgets={widgets} tokens={tokens}>
      {(shown) =>
        shown.flatMap((hunk) => [
          <Decoration key={`@${hunk.content}`}>{hunk.content}</Decoration>,
          <Hunk key={hunk.content} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}

function edits(hunks: FileData["hunks"]): HunkTokens {
  return tokenize(hunks, { enhancers: [markEdits(hunks, { type: "line" })] });
}
