// The Diff tabs of a plan and of a goal: which diffs each offers, and what the reader should know beside them.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation, useSearchParams } from "wouter";
import { read } from "../api/http.ts";
import { useGoal } from "../api/queries.ts";
import type { Changes, GoalDetail, GoalView, PlanView } from "../api/types.ts";
import { GoalNotices } from "../goal/marks.tsx";
import { useRounds } from "../goal/rounds.tsx";
import { Strength } from "../goal/strength.tsx";
import { goalPath, planPath, withQuery } from "../paths.ts";
import { Notices } from "../ui/notices.tsx";
import { Await, Empty } from "../ui/states.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";
import { DiffView } from "./diff-view.tsx";

/** Each save gives a new diff, which may be megabytes, so old ones are not kept for long. */
const KEPT_MS = 30_000;

type Asked = { goal?: string; from?: string | null; to?: string | null };
type Offer = [label: string, asked: Asked];

export function PlanChanges({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const [search] = useSearchParams();
  const hasLanded = plan.tip !== plan.base;
  const unlanded = plan.goals.filter(({ commit, status }) => commit && status !== "done" && status !== "superseded");
  const waiting = unlanded.filter((goal) => waitsForAcceptance(plan, goal));
  const asked = plan.goals.find(({ id }) => id === search.get("goal"));
  const goal = asked ?? (hasLanded ? undefined : (waiting[0] ?? unlanded[0]));
  const offers = plan.goals
    .filter((one) => one === goal || unlanded.includes(one))
    .map(({ id, title, status }): Offer => [`${id} ${title} (${w.state[status]})`, { goal: id }]);
  const done = plan.goals.filter(({ status, strength }) => status === "done" && strength);
  const picker = (
    <Picker
      offers={hasLanded ? [[w.diff.landed, {}], ...offers] : offers}
      chosen={{ goal: goal?.id }}
      least={goal ? 1 : 2}
    />
  );
  if (goal) return <UnlandedGoal plan={plan} id={goal.id} picker={picker} />;
  return (
    <>
      <div className="stack">
        {picker}
        {waiting.map(({ id }) => (
          <p key={id} className="notice warn row">
            {w.diff.waits(id)} <Link href={withQuery(`${planPath(plan.id)}/diff`, { goal: id })}>{w.diff.see}</Link>
          </p>
        ))}
        <Notices notices={plan.notices} />
        {done.map((one) => (
          <div key={one.id} className="row">
            <span className="tag">{one.id}</span>
            <Link href={goalPath(plan.id, one.id)}>{one.title}</Link>
            <Strength goal={one} />
          </div>
        ))}
      </div>
      <Loaded plan={plan} asked={{}} version={plan.tip} />
    </>
  );
}

function UnlandedGoal({ plan, id, picker }: { plan: PlanView; id: string; picker: ReactNode }): ReactNode {
  return (
    <Await query={useGoal(plan.id, id)}>
      {(goal) => (
        <>
          <About plan={plan} goal={goal} picker={picker} />
          <Loaded key={id} plan={plan} asked={{ goal: id }} version={goal.attempt} />
        </>
      )}
    </Await>
  );
}

export function GoalChanges({ plan, goal }: { plan: PlanView; goal: GoalDetail }): ReactNode {
  const w = useWords();
  const [search] = useSearchParams();
  const rounds = useRounds(plan.id, goal).data?.items ?? [];
  const ofRounds = rounds.flatMap(({ number, from, commit: to, change }): Offer[] =>
    change ? [[w.diff.ofRound(number), { from, to }]] : [],
  );
  const landedBefore = rounds.flatMap(({ number, steps }) =>
    steps.flatMap((step): Offer[] =>
      step.kind === "landed" && step.parent && step.commit !== goal.commit
        ? [[w.diff.landedIn(number), { from: step.parent, to: step.commit }]]
        : [],
    ),
  );
  const linked: Asked | null = search.has("to") ? { from: search.get("from"), to: search.get("to") } : null;
  // Until the owner has saved something new, a goal that was sent back shows what it landed.
  const chosen = linked ?? (goal.commit ? undefined : landedBefore.at(-1)?.[1]) ?? {};
  const current: Offer[] = goal.commit || landedBefore.length === 0 ? [[w.diff.whole, {}]] : [];
  const offers = [...current, ...landedBefore, ...(rounds.length > 1 ? ofRounds : [])];
  const round = rounds.find(({ from, commit }) => from === chosen.from && commit === chosen.to);
  return (
    <>
      <About plan={plan} goal={goal} picker={<Picker offers={offers} chosen={chosen} least={chosen.to ? 1 : 2} />}>
        {round?.change?.withOthers && <p className="notice quiet">{w.rounds.withOthers}</p>}
      </About>
      <Loaded
        key={`${chosen.from} ${chosen.to}`}
        plan={plan}
        asked={{ goal: goal.id, ...chosen }}
        version={goal.attempt}
      />
    </>
  );
}

function waitsForAcceptance({ questions }: PlanView, { id }: GoalView): boolean {
  return questions.some(({ goal, kind }) => goal === id && kind === "accept");
}

interface AboutProps {
  plan: PlanView;
  goal: GoalDetail;
  picker: ReactNode;
  children?: ReactNode;
}

function About({ plan, goal, picker, children }: AboutProps): ReactNode {
  const w = useWords().diff;
  return (
    <div className="stack">
      <div className="row">
        {picker}
        <Strength goal={goal} />
      </div>
      {waitsForAcceptance(plan, goal) && (
        <p className="notice warn row">
          {w.waits(goal.id)} <Link href={goalPath(plan.id, goal.id)}>{w.decide}</Link>
        </p>
      )}
      <GoalNotices plan={plan} goal={goal} />
      {children}
    </div>
  );
}

/** It shows once it has `least` offers. The choice is kept in the address. */
function Picker({ offers, chosen, least }: { offers: Offer[]; chosen: Asked; least: number }): ReactNode {
  const w = useWords().diff;
  const [path, navigate] = useLocation();
  const labels = new Map(offers.map(([label, asked]) => [withQuery(path, asked), label]));
  const value = withQuery(path, chosen);
  if (!labels.has(value))
    labels.set(value, [chosen.from, chosen.to].map((commit) => shortCommit(commit ?? "")).join(" → "));
  if (labels.size < least) return null;
  return (
    <select className="which-diff" aria-label={w.which} value={value} onChange={({ target }) => navigate(target.value)}>
      {[...labels].map(([address, label]) => (
        <option key={address} value={address}>
          {label}
        </option>
      ))}
    </select>
  );
}

/** `version` changes whenever the diff may have. The last one stays on show until the next has come. */
function Loaded({ plan, asked, version }: { plan: PlanView; asked: Asked; version: string | number }): ReactNode {
  const w = useWords();
  const route = withQuery(`${planPath(plan.id)}/changes`, asked);
  const query = useQuery({
    queryKey: ["diff", route, plan.createdAt, version],
    queryFn: ({ signal }) => read<Changes>(route, signal),
    placeholderData: keepPreviousData,
    gcTime: KEPT_MS,
  });
  return (
    <Await query={query}>
      {(changes) =>
        changes.files.length === 0 ? (
          <Empty icon={FileDiff} title={w.diff.empty} />
        ) : (
          <DiffView plan={plan} changes={changes} name={route} />
        )
      }
    </Await>
  );
}
