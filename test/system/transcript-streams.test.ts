import { expect, test } from "vitest";
import { createMasker } from "../../src/system/secrets/masking.ts";
import { Transcript } from "../../src/worker/turns/transcript.ts";

test("a turn with very many tool calls lets go of the old ones, loses no text, and still masks a split secret", async () => {
  const masker = createMasker(["hunter2-hunter2"]);
  let open = 0;
  const stream = () => {
    const real = masker.stream();
    open++;
    const end = () => {
      open--;
      return real.end();
    };
    return { push: (text) => real.push(text), end };
  };
  const stored = [];
  const speaker = { session: "s", role: "owner" };
  const transcript = new Transcript({ ...masker, stream }, speaker, async (batch) => void stored.push(...batch));
  for (let n = 0; n < 3000; n++) {
    transcript.add("output", "hunter2-", "lasting");
    transcript.add("output", "ok hunt", `${n}`);
    transcript.add("output", "hunter2\n", "lasting");
  }
  expect(open).toBeLessThanOrEqual(100);
  await transcript.close();
  const textOf = (ref) => stored.flatMap((chunk) => (chunk.ref === ref ? chunk.text : [])).join("");
  expect([textOf("0"), textOf("2999")]).toEqual(["ok hunt", "ok hunt"]);
  expect(textOf("lasting")).toBe(masker.clean("hunter2-hunter2\n").repeat(3000));
});
