// The tab's one stream of events, and whether it is connected.

import { Cell } from "../cell.ts";
import { refresh, refreshAll } from "./cache.ts";
import { retryDelay } from "./http.ts";
import type { ApiEvent } from "./types.ts";

/** How long a hidden tab keeps its stream, and how often it reads the lists after that. */
const HIDDEN_MS = 20_000;

export const offline = new Cell(false);

/** "lost" and "back" are the page's own: the stream broke, and it works again. */
type Heard = ApiEvent | { type: "lost" } | { type: "back" };

const listeners = new Set<(event: Heard) => void>();

export function listen(listener: (event: Heard) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function tell(event: Heard): void {
  for (const listener of listeners) listener(event);
}

listen((event) => {
  if (event.type === "hello" || event.type === "back") void refreshAll();
  if (event.type === "session") {
    refresh(["sessions"]);
    refresh(["plans", "unfinished"]);
  }
  if (event.type === "agents" || event.type === "tips") refresh([event.type]);
  // If the stream was refused for want of a token, this read is what finds out.
  if (event.type === "lost") refresh(["plans"]);
  if (event.type === "plan") {
    refresh(["plans"]);
    refresh(["plan", event.id]);
  }
});

/** Returns the function that disconnects. */
export function connect(): () => void {
  let source: EventSource | null = null;
  let failures = 0;
  let reopening: number | undefined;
  let resting: number | undefined;

  function open(): void {
    source = new EventSource("/api/events");
    source.onmessage = ({ data }) => tell(JSON.parse(data));
    source.onopen = () => {
      failures = 0;
      if (offline.get()) tell({ type: "back" });
      offline.set(false);
    };
    source.onerror = () => {
      offline.set(true);
      tell({ type: "lost" });
      // The browser resumes a broken stream by itself, and gives up on a refused one.
      if (source?.readyState === EventSource.CLOSED) reopening = window.setTimeout(open, retryDelay(++failures));
    };
  }

  function close(): void {
    clearTimeout(reopening);
    source?.close();
    source = null;
  }

  // A browser allows six connections to a server for all tabs together, so a hidden tab gives up its own.
  function onVisibility(): void {
    clearInterval(resting);
    if (document.hidden) {
      resting = window.setInterval(() => {
        close();
        refresh(["plans"]);
        refresh(["sessions"]);
      }, HIDDEN_MS);
    } else if (!source) open();
  }

  open();
  onVisibility();
  document.addEventListener("visibilitychange", onVisibility);
  return () => {
    document.removeEventListener("visibilitychange", onVisibility);
    clearInterval(resting);
    close();
  };
}
