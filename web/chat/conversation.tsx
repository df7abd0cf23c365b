// A chat's turns: what the user said, the reply, and how it ended.

import { MessageSquare } from "lucide-react";
import { type ReactNode, useCallback, useMemo } from "react";
import type { TurnView } from "../api/types.ts";
import { sessionRoute } from "../paths.ts";
import { BlockView } from "../transcript/block-view.tsx";
import type { Block } from "../transcript/blocks.ts";
import { type Picker, useFeed } from "../transcript/feed.ts";
import { Scroller } from "../transcript/scroller.tsx";
import { WholeImage } from "../ui/image.tsx";
import { Messages } from "../ui/messages.tsx";
import { Await, Empty } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";

type Adjustment = TurnView["adjustments"][number];

type Row = { key: string } & (
  | { kind: "asked"; turn: TurnView }
  | { kind: "adjusted"; adjustment: Adjustment }
  /** `unplaced` are the adjustments that the reply has no place for. */
  | { kind: "ended"; turn: TurnView; unplaced: Adjustment[] }
  | { kind: "block"; block: Block }
);

/** With `more`, the rows start at the first block that is loaded. */
function rowsOf(turns: TurnView[], pending: string | null, blocks: Block[], more: boolean): Row[] {
  const replies = new Map<string | null, Block[]>();
  for (const block of blocks.filter(({ kind }) => kind !== "prompt")) {
    if (!replies.has(block.turn)) replies.set(block.turn, []);
    replies.get(block.turn)?.push(block);
  }
  const cut = more ? turns.findIndex(({ id }) => id === blocks[0]?.turn) : -1;
  return turns.slice(Math.max(cut, 0)).flatMap((turn, index): Row[] => {
    const whole = cut < 0 || index > 0;
    const asked = whole && (turn.text !== "" || turn.images.length > 0);
    const reply = replyRows(turn, replies.get(turn.id) ?? [], turn.id === pending);
    const placed = reply.flatMap((row) => (row.kind === "adjusted" ? row.adjustment : []));
    const unplaced = turn.adjustments.filter((one) => !placed.includes(one) && (whole || one.state !== "arrived"));
    const noted = turn.id !== pending && turn.state !== "running" && (turn.state !== "ended" || unplaced.length > 0);
    return [
      ...(asked ? [{ key: `asked ${turn.key ?? turn.id}`, kind: "asked", turn } as const] : []),
      ...reply,
      ...(noted ? [{ key: `ended ${turn.id}`, kind: "ended", turn, unplaced } as const] : []),
    ];
  });
}

function replyRows({ adjustments }: TurnView, blocks: Block[], isPending: boolean): Row[] {
  return blocks.flatMap((block): Row | Row[] => {
    const { key, kind, ref, output } = block;
    // A request that waits for its answer is under the list, with its buttons.
    if (kind === "permission" && isPending && output === "") return [];
    if (kind !== "message") return { key, kind: "block", block };
    // An agent that was stopped before it showed any sign of an adjustment is given it again.
    const isLast = blocks.findLast((other) => other.kind === "message" && other.ref === ref) === block;
    const adjustment = adjustments.find(({ id }) => String(id) === ref);
    return adjustment && isLast ? { key, kind: "adjusted", adjustment } : [];
  });
}

interface ConversationProps {
  id: string;
  /** Null until the session has been read. */
  turns: TurnView[] | null;
  /** The turn whose state is shown under the list, with its controls. */
  pending: string | null;
}

export function Conversation({ id, turns, pending }: ConversationProps): ReactNode {
  const w = useWords();
  const pick = useCallback<Picker>((event) => (event.session === id ? event.items : []), [id]);
  const [feed, { blocks, more, error }] = useFeed(`${sessionRoute(id)}/transcript`, pick);
  const rows = useMemo(
    () => (turns && blocks ? rowsOf(turns, pending, blocks, more) : undefined),
    [turns, pending, blocks, more],
  );
  return (
    <Await query={{ data: rows, failureReason: error }}>
      {(all) =>
        all.length === 0 ? (
          <Empty icon={MessageSquare} title={w.chat.empty}>
            <p>{w.chat.help}</p>
          </Empty>
        ) : (
          <Scroller feed={feed} rows={all} draw={draw} asked={all.findLast(({ kind }) => kind === "asked")?.key} />
        )
      }
    </Await>
  );
}

function draw(row: Row): ReactNode {
  if (row.kind === "block") return <BlockView block={row.block} />;
  if (row.kind === "adjusted") return <Messages messages={[row.adjustment]} className="interjected" />;
  return row.kind === "asked" ? <Asked turn={row.turn} /> : <Ended turn={row.turn} unplaced={row.unplaced} />;
}

function Asked({ turn: { text, images } }: { turn: TurnView }): ReactNode {
  const w = useWords();
  return (
    <div className="asked">
      {images.length > 0 && (
        <div className="row end">
          {images.map((url, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a turn's images never change, and one may be there twice
            <WholeImage key={index} src={url} alt={w.chat.image(index + 1)} />
          ))}
        </div>
      )}
      {text && <p>{text}</p>}
    </div>
  );
}

function Ended({ turn: { state, error }, unplaced }: { turn: TurnView; unplaced: Adjustment[] }): ReactNode {
  return (
    <div className="stack tight">
      <Messages messages={unplaced} className="stack tight" />
      {state !== "ended" && (
        <div className={state === "queued" ? "facts end" : "facts"}>
          <Status state={state} />
          {error && <span className="detail">{error}</span>}
        </div>
      )}
    </div>
  );
}
