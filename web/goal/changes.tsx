// The diff of a plan or a goal, with the last review's findings at their lines and guarded changes marked.

import { ChevronRight, FileDiff } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import {
  Decoration,
  Diff,
  type FileData,
  findChangeByNewLineNumber,
  getChangeKey,
  Hunk,
  markEdits,
  tokenize,
} from "react-diff-view";
import { useRead } from "../api/queries.ts";
import type { Diff as DiffText, GoalDetail } from "../api/types.ts";
import { planPath, withQuery } from "../paths.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Await, Empty } from "../ui/states.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";
import { type ChangedFile, changedFiles } from "./diff.ts";
import { Guarded } from "./proof.tsx";

/** Files are open until this many lines are on show. Those with findings or guarded changes always are. */
const LINES_OPEN = 1500;

type Review = GoalDetail["reviews"][number];
type Finding = Review["findings"][number];

/** `version` changes whenever the diff does. Null: there is no work yet. */
export function Changes({ plan, goal, version }: { plan: string; goal?: GoalDetail; version: string | null }) {
  const w = useWords();
  return version === null ? (
    <Empty icon={FileDiff} title={w.diff.empty} />
  ) : (
    <Read plan={plan} goal={goal} version={version} />
  );
}

function Read({ plan, goal, version }: { plan: string; goal?: GoalDetail; version: string }) {
  const route = withQuery(`${planPath(plan)}/diff`, { goal: goal?.id });
  return (
    <Await query={useRead<DiffText>(["diff", route, version], route)}>
      {(diff) => <Files diff={diff} goal={goal} />}
    </Await>
  );
}

function Files({ diff, goal }: { diff: DiffText; goal?: GoalDetail }) {
  const w = useWords();
  const files = useMemo(() => changedFiles(diff.diff), [diff.diff]);
  const review = goal?.reviews.at(-1);
  const findings = review?.findings ?? [];
  const about = (file: ChangedFile): Finding[] =>
    findings.filter(({ path }) => path?.replace(/^\.\//, "") === file.path);
  const placed = new Set(files.flatMap(about));
  const note = (finding: Finding): ReactNode => (
    <div key={findings.indexOf(finding)} className="finding">
      <span className="muted small">
        {w.diff.finding} · {review?.agent}{" "}
        {finding.path && `· ${finding.path}${finding.line ? `:${finding.line}` : ""}`}
        {review && review.commit !== goal?.commit && ` · ${w.diff.earlier(shortCommit(review.commit))}`}
      </span>
      <Markdown text={finding.text} />
    </div>
  );
  if (files.length === 0) return <Empty icon={FileDiff} title={w.diff.empty} />;

  let lines = 0;
  return (
    <div className="stack">
      <div className="facts">
        <span>{w.diff.files(files.length)}</span>
        <span className="mono">
          {shortCommit(diff.from)} → {shortCommit(diff.to)}
        </span>
      </div>
      {diff.cut && <p className="notice warn">{w.diff.cut}</p>}
      {findings.filter((finding) => !placed.has(finding)).map(note)}
      {files.map((file) => {
        const guarded = goal?.guarded.find(({ path }) => path === file.path || path === file.oldPath);
        const size = file.added + file.removed;
        const fits = lines + size <= LINES_OPEN;
        if (fits) lines += size;
        return (
          <File
            key={`${file.kind} ${file.path}`}
            file={file}
            findings={about(file)}
            note={note}
            opened={fits || Boolean(guarded) || about(file).length > 0}
          >
            {guarded && <Guarded change={guarded} />}
          </File>
        );
      })}
    </div>
  );
}

interface FileProps {
  file: ChangedFile;
  findings: Finding[];
  note(finding: Finding): ReactNode;
  opened: boolean;
  children: ReactNode;
}

function File({ file, findings, note, opened, children }: FileProps) {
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

function Lines({
  file: { hunks, kind, added, removed },
  widgets,
}: {
  file: ChangedFile;
  widgets: Record<string, ReactNode>;
}) {
  const small = added + removed <= LINES_OPEN;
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

function edits(hunks: FileData["hunks"]) {
  return tokenize(hunks, { enhancers: [markEdits(hunks, { type: "line" })] });
}
