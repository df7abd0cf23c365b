import fc from "fast-check";
import { expect, test } from "vitest";
import { createMasker } from "../../src/system/secrets/masking.ts";
import { Transcript } from "../../src/worker/turns/transcript.ts";

const masker = createMasker(["hunter2-hunter2", "r2-x"]);

function transcriptOf(using = masker) {
  const stored = [];
  const transcript = new Transcript(using, { session: "s", role: "owner" }, async (batch) => {
    stored.push(...batch);
  });
  return { transcript, textOf: (ref) => stored.flatMap((chunk) => (chunk.ref === ref ? chunk.text : [])).join("") };
}

test.each([
  ["a secret", "key: hunter2-hun", "ter2\n"],
  ["a colour inside a secret", "key: hunter2-\x1b[3", "1mhunter2\n"],
  ["a colour before a secret", "key: \x1b[3", "1mhunter2-hunter2\n"],
])("%s that is cut in two is masked, however many tool calls come in between", async (_, first, second) => {
  const { transcript, textOf } = transcriptOf();
  transcript.add("output", first, "lasting");
  for (let n = 0; n < 3000; n++) transcript.add("output", n % 2 ? "ok hunt" : "ok\n", `${n}`);
  transcript.add("output", second, "lasting");
  await transcript.close();
  expect(["lasting", "0", "1", "2999"].map(textOf)).toEqual(["key: [secret]\n", "ok\n", "ok hunt", "ok hunt"]);
});

test("each call's output is masked as if it had come whole", async () => {
  const piece = fc.constantFrom("hunter2", "-", "hun", "ter2", "x", "\n", "\x1b", "[", "1m", "\x1b[0m");
  const chunks = fc.array(fc.record({ ref: fc.constantFrom("a", "b"), text: piece }), { size: "large" });
  const isAsWhole = async (all) => {
    const { transcript, textOf } = transcriptOf();
    for (const { ref, text } of all) transcript.add("output", text, ref);
    await transcript.close();
    const printedBy = (call) => all.flatMap(({ ref, text }) => (ref === call ? text : [])).join("");
    for (const call of ["a", "b"]) expect(textOf(call)).toBe(masker.clean(printedBy(call)));
  };
  await fc.assert(fc.asyncProperty(chunks, isAsWhole), { seed: 7, numRuns: 200 });
});

test("a tool call that leaves nothing open is not remembered", async () => {
  let remembered = 0;
  const stream = () => {
    const real = masker.stream();
    const end = real.end.bind(real);
    real.end = () => {
      remembered++;
      return end();
    };
    return real;
  };
  const { transcript } = transcriptOf({ ...masker, stream });
  for (let n = 0; n < 3000; n++) transcript.add("output", n === 7 ? "ok hunt" : "ok\n", `${n}`);
  await transcript.close();
  expect(remembered).toBe(1);
});
