// A value that lives outside React, so that it outlasts the page that shows it.

import { useSyncExternalStore } from "react";

export class Cell<T> {
  #value: T;
  readonly #listeners = new Set<() => void>();

  constructor(value: T) {
    this.#value = value;
  }

  readonly get = (): T => this.#value;

  readonly set = (value: T): void => {
    if (Object.is(value, this.#value)) return;
    this.#value = value;
    for (const listener of [...this.#listeners]) listener();
  };

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };
}

export function useCell<T>(cell: Cell<T>): T {
  return useSyncExternalStore(cell.subscribe, cell.get);
}

/** Where the browser refuses storage, or it is full, the value lasts until a reload. */
export function storedCell(area: "localStorage" | "sessionStorage", name: string): Cell<string> {
  const key = `steadyhand.${name}`;
  const cell = new Cell("");
  try {
    cell.set(window[area].getItem(key) ?? "");
  } catch {}
  cell.subscribe(() => {
    try {
      if (cell.get() === "") window[area].removeItem(key);
      else window[area].setItem(key, cell.get());
    } catch {}
  });
  return cell;
}

/** A list that outlasts a reload of its tab. `keep` gives what is stored of an item. */
export function storedList<T>(name: string, keep: (item: T) => T = (item) => item): Cell<T[]> {
  const stored = storedCell("sessionStorage", name);
  const cell = new Cell<T[]>(JSON.parse(stored.get() || "[]"));
  cell.subscribe(() => stored.set(cell.get().length > 0 ? JSON.stringify(cell.get().map(keep)) : ""));
  return cell;
}

/** One thing for each name, made when it is first asked for. */
export function oneEach<T>(make: (name: string) => T): (name: string) => T {
  const made = new Map<string, T>();
  return (name) => {
    if (!made.has(name)) made.set(name, make(name));
    return made.get(name) as T;
  };
}
