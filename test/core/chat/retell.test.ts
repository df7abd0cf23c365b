import fc from "fast-check";
import { expect, test } from "vitest";
import { retell } from "../../../src/core/chat/retell.ts";

const turn = (n, length) => [
  { by: "user", text: `Wish ${n}.` },
  { by: "agent", text: "x".repeat(length) },
];

test("turns are left out only after long messages are shortened, and the first and the last ones stay", () => {
  const turns = Array.from({ length: 10 }, (_, n) => turn(n + 1, 3000));
  expect(retell(turns, 40_000)).toMatchObject({ turnsLeftOut: 0, shortened: 0 });
  expect(retell(turns, 25_000)).toMatchObject({ turnsLeftOut: 0, shortened: 10 });
  const { text, ...lacking } = retell(turns, 4500);
  expect(lacking).toEqual({ turnsLeftOut: 6, shortened: 4, images: 0 });
  expect(text.match(/Wish \d+|\d+ turns/g)).toEqual(["Wish 1", "6 turns", "Wish 8", "Wish 9", "Wish 10"]);
});

test("it fits, and what it says is missing is exactly what is missing", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 9000 }), { maxLength: 40, size: "max" }), (lengths) => {
      const turns = lengths.map((length, n) => turn(n, length));
      const { text, turnsLeftOut, shortened } = retell(turns, 12_000);
      expect(text.length).toBeLessThanOrEqual(12_000);
      expect(text.split("The user:").length - 1).toBe(turns.length - turnsLeftOut);
      expect(text.split("characters left out").length - 1).toBe(shortened);
    }),
  );
});

test("images are counted and said to be missing, and the last turn stays however little room there is", () => {
  const pictured = [[{ by: "user", text: "See.", images: 2 }], [{ by: "agent", text: "Seen." }]];
  expect(retell(pictured, 1000)).toMatchObject({
    text: "The user: See. [with 2 images, not given here]\n\nThe agent: Seen.",
    images: 2,
  });
  expect(
    retell(
      [1, 2, 3].map((n) => turn(n, 900)),
      500,
    ),
  ).toMatchObject({ turnsLeftOut: 1, shortened: 1 });
});
