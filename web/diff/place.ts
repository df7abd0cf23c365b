// Where the user is in a diff and what they have folded. Both outlast a new commit, another page and a reload.

import { type RefObject, useCallback, useEffect, useLayoutEffect, useMemo } from "react";
import { oneEach, storedCell, useCell } from "../cell.ts";
import { type Line, numberOf } from "./lines.ts";

/** What is at the top of the view: a line of a file, or only a file. `top` is its distance from the view's edge. */
export interface Place {
  path: string;
  line: { number: number; kind: string; text: string; top: number } | null;
  top: number;
}

/** In pixels: what the bar and a file's name cover of the view. */
const COVERED = 84;
const LONGEST_TEXT = 200;

const stored = oneEach((name) => storedCell("sessionStorage", `diff.${name}`));

export function scrollerOf(element: Element | null): HTMLElement | null {
  return element?.closest<HTMLElement>(".body") ?? null;
}

export function fileIn(root: Element | null, path: string): HTMLElement | null {
  return [...(root?.querySelectorAll<HTMLElement>(".file") ?? [])].find(({ dataset }) => dataset.path === path) ?? null;
}

function placeNow(root: HTMLElement, scroller: HTMLElement): Place | null {
  if (scroller.scrollTop === 0) return null;
  const edge = scroller.getBoundingClientRect().top;
  const firstInView = (within: Element, selector: string): HTMLElement | undefined =>
    [...within.querySelectorAll<HTMLElement>(selector)].find(
      (one) => one.getBoundingClientRect().bottom > edge + COVERED,
    );
  const topOf = (element: Element): number => element.getBoundingClientRect().top - edge;
  const file = firstInView(root, ":scope > .file");
  if (!file) return null;
  const row = firstInView(file, "tr[data-number]");
  const text = row?.querySelector(".code")?.textContent?.slice(0, LONGEST_TEXT) ?? "";
  const line = row && { number: Number(row.dataset.number), kind: row.className, text, top: topOf(row) };
  return { path: file.dataset.path ?? "", line: line ?? null, top: topOf(file) };
}

/** The line that reads as the one at that place did, and is nearest to where it was. */
export function lineAt({ line }: Place, lines: Line[]): Line | undefined {
  const away = (one: Line): number => Math.abs(numberOf(one) - (line?.number ?? 0));
  const same = lines.filter(({ kind, text }) => kind === line?.kind && text.slice(0, LONGEST_TEXT) === line.text);
  return same.sort((one, other) => away(one) - away(other))[0];
}

/**
 * Goes back to the user's place when the diff opens, and whenever `content` changes. The file of the place that it
 * returns must draw that line, and mark it with `data-place`.
 */
export function useKeptPlace(name: string, root: RefObject<HTMLElement | null>, content: string): Place | null {
  const cell = stored(`place.${name}`);
  // biome-ignore lint/correctness/useExhaustiveDependencies: it is read anew for each content
  const place = useMemo((): Place | null => JSON.parse(cell.get() || "null"), [cell, content]);

  useLayoutEffect(() => {
    const [scroller, file] = [scrollerOf(root.current), place && fileIn(root.current, place.path)];
    if (!scroller || !place || !file) return;
    const row = file.querySelector("[data-place]");
    const [element, top] = row && place.line ? [row, place.line.top] : [file, place.top];
    scroller.scrollTop += element.getBoundingClientRect().top - scroller.getBoundingClientRect().top - top;
  }, [place, root]);

  useEffect(() => {
    const [element, scroller] = [root.current, scrollerOf(root.current)];
    if (!element || !scroller) return;
    const keep = (): void => {
      if (element.isConnected) cell.set(JSON.stringify(placeNow(element, scroller)));
    };
    // After a long jump, the lines that are in view are drawn only once the scrolling is over.
    const drawing = new MutationObserver(keep);
    drawing.observe(element, { childList: true, subtree: true });
    scroller.addEventListener("scroll", keep, { passive: true });
    return () => {
      drawing.disconnect();
      scroller.removeEventListener("scroll", keep);
    };
  }, [cell, root]);
  return place;
}

function parseSwitches(json: string): Map<string, boolean> {
  return new Map(JSON.parse(json || "[]"));
}

export type SetSwitch = (key: string, on: boolean) => void;

/** What the user has switched on or off, by name. */
export function useSwitches(name: string): [Map<string, boolean>, SetSwitch] {
  const cell = stored(`switches.${name}`);
  const text = useCell(cell);
  const set = useCallback<SetSwitch>(
    (key, on) => cell.set(JSON.stringify([...parseSwitches(cell.get()).set(key, on)])),
    [cell],
  );
  return [useMemo(() => parseSwitches(text), [text]), set];
}
