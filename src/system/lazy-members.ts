// Gives an object members that are made when they are first read.

type Made<Makers extends Record<string, () => unknown>> = { [Name in keyof Makers]: ReturnType<Makers[Name]> };

export function withLazyMembers<Base extends object, Makers extends Record<string, () => unknown>>(
  base: Base,
  makers: Makers,
): Base & Made<Makers> {
  for (const [name, make] of Object.entries(makers)) {
    let member: unknown;
    Object.defineProperty(base, name, { enumerable: true, get: () => (member ??= make()) });
  }
  return base as Base & Made<Makers>;
}
