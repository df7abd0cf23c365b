// Compares values as data: a harness that writes its settings back may put their keys in any order.

export function canonical(value: unknown): string {
  const sorted = (_key: string, inner: unknown): unknown =>
    typeof inner === "object" && inner !== null && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : typeof inner === "bigint"
        ? String(inner)
        : inner;
  return JSON.stringify(value, sorted) ?? "";
}

export function sameValue(one: unknown, other: unknown): boolean {
  return canonical(one) === canonical(other);
}
