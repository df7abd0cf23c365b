import { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { expect, test } from "vitest";
import { onLines } from "../../src/system/lines.ts";

test.each([1, 3, 100])("only a line feed ends a line, in pieces of %i bytes", async (size) => {
  const bytes = Buffer.from('{"a":"é\u2028\u2029"}\n\nsecond\nunfinished');
  const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
  const [stream, heard] = [Readable.from(pieces), []];
  onLines(stream, (line) => heard.push(line));
  await finished(stream);
  expect(heard).toEqual(['{"a":"é\u2028\u2029"}', "", "second"]);
});
