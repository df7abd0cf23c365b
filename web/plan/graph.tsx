// A plan's goals as a graph, in which an arrow leads from a goal to each that waits for it.

import dagre from "@dagrejs/dagre";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { Link } from "wouter";
import type { PlanView } from "../api/types.ts";
import { goalPath } from "../paths.ts";
import { Status, toneOf } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";
import { isMoving } from "./status-meaning.ts";

const NODE = { width: 200, height: 84 };

type Point = { x: number; y: number };

interface Layout {
  size: { width?: number; height?: number };
  centre(id: string): Point;
  edges: { key: string; path: string }[];
}

function layOut(links: [id: string, after: string[]][]): Layout {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 14, ranksep: 34, marginx: 16, marginy: 16 });
  for (const [id] of links) graph.setNode(id, { ...NODE });
  // Dagre puts the last of equals on top.
  for (const [id, after] of links.toReversed()) {
    for (const earlier of after) if (graph.hasNode(earlier)) graph.setEdge(earlier, id, {});
  }
  dagre.layout(graph);
  const centre = (id: string): Point => graph.node(id);
  const edges = graph.edges().map((edge) => {
    const [from, to] = [centre(edge.v), centre(edge.w)];
    // An edge that skips a column gets a place in it from dagre, and crosses it level, from one side to the other.
    const between: Point[] = graph.edge(edge).points.slice(2, -2);
    const points = [
      { x: from.x + NODE.width / 2, y: from.y },
      ...between.flatMap(({ x, y }, index) =>
        index % 2 ? [] : [-1, 1].map((side) => ({ x: x + (side * NODE.width) / 2, y })),
      ),
      { x: to.x - NODE.width / 2 - 5, y: to.y },
    ];
    return { key: `${edge.v} ${edge.w}`, path: curve(points) };
  });
  return { size: { width: graph.graph().width, height: graph.graph().height }, centre, edges };
}

function curve(points: Point[]): string {
  const steps = points.map(({ x, y }, index) => {
    const last = points[index - 1];
    return last ? `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
  });
  return steps.join(" ");
}

export function Graph({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const goals = plan.goals.filter(({ status }) => status !== "superseded");
  // Goals change state far more often than place.
  const links = JSON.stringify(goals.map(({ id, after }) => [id, after]));
  const { size, centre, edges } = useMemo(() => layOut(JSON.parse(links)), [links]);
  // A graph that is larger than its frame opens on the first goal that is still to be done.
  const frame = useRef<HTMLElement>(null);
  useEffect(() => {
    const node = frame.current?.querySelector<HTMLElement>(".node:not(.good)");
    if (!node || !frame.current) return;
    const { clientWidth, clientHeight } = frame.current;
    frame.current.scrollTo(
      node.offsetLeft - (clientWidth - NODE.width) / 2,
      node.offsetTop - (clientHeight - NODE.height) / 2,
    );
  }, []);
  return (
    <nav ref={frame} className="graph" aria-label={w.plan.graph}>
      <div style={size}>
        <svg {...size} aria-hidden="true">
          <marker id="arrow" viewBox="0 0 6 6" refX="1" refY="3" markerWidth="4" markerHeight="4">
            <path d="M0,0 6,3 0,6z" />
          </marker>
          {edges.map(({ key, path }) => (
            <path key={key} d={path} className="edge" markerEnd="url(#arrow)" />
          ))}
        </svg>
        {goals.map(({ id, title, status }) => (
          <Link
            key={id}
            href={goalPath(plan.id, id)}
            title={title}
            className={`node ${toneOf(status)}`}
            style={{ ...NODE, left: centre(id).x - NODE.width / 2, top: centre(id).y - NODE.height / 2 }}
          >
            <strong>{title}</strong>
            <span className="row">
              <span className="tag">{id}</span>
              <Status state={status} still={!isMoving(plan)} />
            </span>
          </Link>
        ))}
      </div>
    </nav>
  );
}
