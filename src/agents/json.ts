// Reads values out of what an agent sent, which may have any shape.

/** The value at `path`, or undefined if anything on the way is missing. */
export function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (inner instanceof Object ? Reflect.get(inner, key) : undefined), value);
}

export function textAt(value: unknown, ...path: string[]): string | null {
  const found = at(value, ...path);
  return typeof found === "string" ? found : null;
}

export function amountAt(value: unknown, ...path: string[]): number | null {
  const found = at(value, ...path);
  return typeof found === "number" && Number.isFinite(found) && found >= 0 ? found : null;
}

export function listAt(value: unknown, ...path: string[]): unknown[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** A time given in epoch seconds, in milliseconds. One that no date could hold is none. */
export function timeAt(value: unknown, ...path: string[]): number | null {
  const seconds = amountAt(value, ...path);
  return seconds !== null && seconds < 1e11 ? Math.round(seconds * 1000) : null;
}
