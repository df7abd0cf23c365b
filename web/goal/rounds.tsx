// A goal's whole story: each round with its commit, what the checks and the reviewer made of it, and what changed next.

import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { read } from "../api/http.ts";
import type { GoalDetail, List, RoundView } from "../api/types.ts";
import { goalPath, withQuery } from "../paths.ts";
import { Section } from "../ui/page.tsx";
import { Await } from "../ui/states.tsx";
import type { Tone } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";
import { Counts } from "./marks.tsx";
import { Step } from "./steps.tsx";

/** Rounds before the last few are folded. */
const ROUNDS_OPEN = 6;

const TONES: Record<RoundView["outcome"], Tone> = {
  open: "quiet",
  imported: "quiet",
  failed: "bad",
  conflicted: "bad",
  blocked: "bad",
  revise: "warn",
  asked: "warn",
  passed: "good",
  approve: "good",
  landed: "good",
};

/** They are read again only when the goal has moved, since that runs git. */
export function useRounds(plan: string, goal: GoalDetail): UseQueryResult<List<RoundView>> {
  const route = `${goalPath(plan, goal.id)}/rounds`;
  return useQuery({
    queryKey: ["rounds", route, goal.attempt, goal.commit, goal.turn?.session, goal.messages.at(-1)?.id],
    queryFn: ({ signal }) => read<List<RoundView>>(route, signal),
    placeholderData: keepPreviousData,
  });
}

/** One line, for the top of the page: how each round ended. It is not shown for a goal that took only one. */
export function RoundsAtAGlance({ plan, goal }: { plan: string; goal: GoalDetail }): ReactNode {
  const w = useWords().rounds;
  const rounds = useRounds(plan, goal).data?.items ?? [];
  const go = (number: number): void => {
    const round = document.getElementById(`round-${number}`);
    round?.scrollIntoView({ block: "start" });
    round?.querySelector("button")?.focus({ preventScroll: true });
  };
  if (rounds.length < 2) return null;
  return (
    <nav className="facts glance" aria-label={w.glance}>
      <span>{w.count(rounds.length)}</span>
      {rounds.map(({ number, outcome }) => (
        <button key={number} type="button" className={`status ${TONES[outcome]}`} onClick={() => go(number)}>
          {number} · {w.outcomes[outcome]}
        </button>
      ))}
    </nav>
  );
}

export function Rounds({ plan, goal }: { plan: string; goal: GoalDetail }): ReactNode {
  const w = useWords().rounds;
  return (
    <Await query={useRounds(plan, goal)}>
      {({ items }) =>
        items.length > 0 && (
          <Section title={w.title}>
            {items.map((round) => (
              <Round
                key={round.number}
                plan={plan}
                goal={goal.id}
                round={round}
                opened={round.number > items.length - ROUNDS_OPEN}
              />
            ))}
          </Section>
        )
      }
    </Await>
  );
}

function Round({
  plan,
  goal,
  round,
  opened,
}: {
  plan: string;
  goal: string;
  round: RoundView;
  opened: boolean;
}): ReactNode {
  const w = useWords().rounds;
  const [open, setOpen] = useState(opened);
  const { number, outcome, startedAt, steps } = round;
  // The commit stands after the owner's words about it, and before all that was made of it.
  const judged = steps.findIndex(({ kind }) => ["checks", "review", "ruling", "question", "landed"].includes(kind));
  const drawn = steps.map((step, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: steps are only ever added at the end
    <Step key={index} plan={plan} goal={goal} round={round} step={step} />
  ));
  if (round.commit)
    drawn.splice(judged < 0 ? steps.length : judged, 0, <Commit key="commit" plan={plan} goal={goal} round={round} />);
  return (
    <article id={`round-${number}`} className="round" aria-label={w.round(number)}>
      <h3>
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight className="chevron" />
          {w.round(number)}
          <span className={`status ${TONES[outcome]}`}>{w.outcomes[outcome]}</span>
          <span className="grow" />
          <span className="muted small">
            <Ago at={startedAt} />
          </span>
        </button>
      </h3>
      {open && drawn.length > 0 && <ol>{drawn}</ol>}
    </article>
  );
}

function Commit({ plan, goal, round }: { plan: string; goal: string; round: RoundView }): ReactNode {
  const w = useWords();
  const { number, from, commit, message, change, gone } = round;
  const [subject, ...body] = message?.split("\n") ?? [];
  return (
    <li className="step quiet">
      <div className="facts">
        <strong>{commit === from ? w.rounds.noChange : w.rounds.commit}</strong>
        {commit && commit !== from && (
          <span className="mono" title={commit}>
            {shortCommit(commit)}
          </span>
        )}
        {change && (
          <Link href={withQuery(`${goalPath(plan, goal)}/diff`, { from, to: commit })}>
            {number > 1 ? w.rounds.changedSince(change.files, number - 1) : w.rounds.changed(change.files)}
          </Link>
        )}
        {change && <Counts {...change} />}
        {change?.withOthers && <span>{w.rounds.withOthers}</span>}
      </div>
      {gone && <p className="muted">{w.rounds.gone}</p>}
      {subject && (
        <p className="detail">
          <strong>{subject}</strong>
          {body.length > 0 && `\n${body.join("\n").trim()}`}
        </p>
      )}
    </li>
  );
}
