// The diff of a plan or a goal, with the last review's findings at their lines and guarded changes marked.

import { FileDiff } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useRead } from "../api/queries.ts";
import type { Diff as DiffText, Finding, GoalDetail } from "../api/types.ts";
import { planPath, withQuery } from "../paths.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Await, Empty } from "../ui/states.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";
import { type ChangedFile, changedFiles } from "./diff.ts";
import { FileView } from "./file-view.tsx";
import { Guarded } from "./proof.tsx";

/** Files are open until this many lines are on show. Those with findings or guarded changes always are. */
const LINES_OPEN = 1500;

interface ChangesProps {
  plan: string;
  goal?: GoalDetail;
  /** Changes whenever the diff does. Null: there is no work yet. */
  version: string | null;
}

export function Changes({ plan, goal, version }: ChangesProps): ReactNode {
  const w = useWords();
  return version === null ? (
    <Empty icon={FileDiff} title={w.diff.empty} />
  ) : (
    <LoadedFiles plan={plan} goal={goal} version={version} />
  );
}

function LoadedFiles({ plan, goal, version }: { plan: string; goal?: GoalDetail; version: string }): ReactNode {
  const route = withQuery(`${planPath(plan)}/diff`, { goal: goal?.id });
  return (
    <Await query={useRead<DiffText>(["diff", route, version], route)}>
      {(diff) => <Files diff={diff} goal={goal} />}
    </Await>
  );
}

function Files({ diff, goal }: { diff: DiffText; goal?: GoalDetail }): ReactNode {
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
          <FileView
            key={`${file.kind} ${file.path}`}
            file={file}
            findings={about(file)}
            note={note}
            opened={fits || Boolean(guarded) || about(file).length > 0}
          >
            {guarded && <Guarded change={guarded} />}
          </FileView>
        );
      })}
    </div>
  );
}
