// What the roles of a goal were told and what they said, all together or one role alone.

import { MessagesSquare } from "lucide-react";
import { type ReactNode, useCallback, useMemo } from "react";
import { useSearchParams } from "wouter";
import { goalPath, PLANNER, withQuery } from "../paths.ts";
import { BlockView } from "../transcript/block-view.tsx";
import type { Block } from "../transcript/blocks.ts";
import { type Picker, useFeed } from "../transcript/feed.ts";
import { Scroller } from "../transcript/scroller.tsx";
import { Choice } from "../ui/fields.tsx";
import { Await, Empty } from "../ui/states.tsx";
import { useFormat } from "../words/format.ts";
import { useWords, wordFor } from "../words/index.ts";

const ROLES = ["owner", "reviewer", "arbiter"] as const;

export function Transcript({ plan, goal }: { plan: string; goal: string }): ReactNode {
  const w = useWords();
  const [search, setSearch] = useSearchParams();
  const role = ROLES.find((name) => name === search.get("role"));
  return (
    <>
      {goal !== PLANNER && (
        <div className="column toolbar">
          <Choice
            label={w.transcript.role}
            value={role ?? ""}
            options={[["", w.transcript.everyone], ...ROLES.map((name): [string, string] => [name, w.role[name]])]}
            onChange={(name) => setSearch(name ? { role: name } : {}, { replace: true })}
          />
        </div>
      )}
      <Said key={role} plan={plan} goal={goal} role={role} />
    </>
  );
}

function Said({ plan, goal, role }: { plan: string; goal: string; role?: string }): ReactNode {
  const w = useWords();
  const pick = useCallback<Picker>(
    (event) =>
      event.plan === plan && event.goal === goal ? event.items.filter((chunk) => !role || chunk.role === role) : [],
    [plan, goal, role],
  );
  const [feed, { blocks, more, error }] = useFeed(withQuery(`${goalPath(plan, goal)}/transcript`, { role }), pick);
  const rows = useMemo(
    () => blocks?.map((block, index) => ({ key: block.key, block, opens: opensTurn(block, blocks[index - 1], more) })),
    [blocks, more],
  );
  return (
    <Await query={{ data: rows, failureReason: error }}>
      {(all) =>
        all.length === 0 ? (
          <Empty icon={MessagesSquare} title={w.transcript.empty} />
        ) : (
          <Scroller
            feed={feed}
            rows={all}
            draw={({ block, opens }) => (
              <>
                {opens && <Speaker block={block} />}
                <BlockView block={block} />
              </>
            )}
          />
        )
      }
    </Await>
  );
}

/** Whether a block gets a line that says who speaks. With `more`, what comes before the first block is not known. */
function opensTurn(block: Block, before: Block | undefined, more: boolean): boolean {
  if (block.kind === "prompt") return before?.at !== block.at;
  return before ? before.session !== block.session : !more;
}

function Speaker({ block: { role, at } }: { block: Block }): ReactNode {
  const w = useWords();
  return (
    <div className="speaker">
      <i className={`swatch of-${role}`} />
      <strong>{wordFor(w.role, role)}</strong>
      <time className="muted small" dateTime={at}>
        {useFormat().moment(at)}
      </time>
    </div>
  );
}
