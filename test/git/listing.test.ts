import fc from "fast-check";
import { expect, test } from "vitest";
import { entriesOfMode, foldersOf, LINK_MODE, withChanges } from "../../src/git/listing.ts";

const PATHS = ["a.txt", "a/b", "a/c/d", "a-b", "a0", "Z", "z/z/z"];
const FILE = { mode: "100644", id: "1" };
const inOrder = (entries) => [...entries].sort(([one], [other]) => (one < other ? -1 : 1));
const changesOf = (edits) => inOrder(edits).map(([path, after]) => ({ path, before: null, after }));

function answersOf(listing) {
  return {
    entries: [...listing],
    paths: [...listing.keys()],
    found: PATHS.map((path) => [listing.has(path), listing.get(path)]),
    folders: [...foldersOf(listing)].sort(),
    links: entriesOfMode(listing, LINK_MODE),
  };
}

test("after any changes a listing answers as one that was read whole, and those before it as they did", () => {
  const entry = fc.constantFrom(null, FILE, { ...FILE, id: "2" }, { mode: LINK_MODE, id: "3" });
  const edits = fc.uniqueArray(fc.tuple(fc.constantFrom(...PATHS), entry), {
    maxLength: 3,
    selector: ([path]) => path,
  });
  const holds = (steps) => {
    const history = [{ listing: new Map(), whole: new Map() }];
    for (const step of steps) {
      const { listing, whole } = history.at(-1);
      answersOf(listing);
      const now = inOrder(new Map([...whole, ...step])).filter(([, after]) => after);
      history.push({ listing: withChanges(listing, changesOf(step)), whole: new Map(now) });
    }
    for (const { listing, whole } of history) expect(answersOf(listing)).toEqual(answersOf(whole));
  };
  fc.assert(fc.property(fc.array(edits, { maxLength: 8 }), holds), { seed: 25, numRuns: 300 });
});

test("a small commit copies nothing of its parent's listing, and a large one no longer leans on it", () => {
  let reads = 0;
  const parent = new Map([["first", FILE]]);
  parent[Symbol.iterator] = () => {
    reads++;
    return parent.entries();
  };
  const small = withChanges(parent, changesOf([["second", FILE]]));
  expect([small.get("first"), small.get("second"), reads]).toEqual([FILE, FILE, 0]);

  const large = withChanges(small, changesOf(Array.from({ length: 1000 }, (_, n) => [`more/${n}`, FILE])));
  expect([[...large].length, [...large].length, reads]).toEqual([1002, 1002, 1]);
});
