import { expect, test } from "vitest";
import { decodeBrief, MAX_BRIEF_BYTES } from "../../src/brief/decode.ts";

const TEXT = "# Café 🎯\n\nDo it.\n";

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a byte order mark", Buffer.from(`\ufeff${TEXT}`)],
  ["UTF-16 LE", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["UTF-16 BE", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
  ["CRLF", Buffer.from(TEXT.replaceAll("\n", "\r\n"))],
  ["CR", Buffer.from(TEXT.replaceAll("\n", "\r"))],
])("reads a brief saved as %s", (_, bytes) => {
  expect(decodeBrief(bytes, "brief.md")).toBe(TEXT);
});

test("reads a brief that quotes the replacement character", () => {
  expect(decodeBrief(Buffer.from("Names show as Caf\ufffd."), "brief.md")).toBe("Names show as Caf\ufffd.");
});

test("reads a brief of exactly the largest size", () => {
  expect(decodeBrief(Buffer.alloc(MAX_BRIEF_BYTES, "a"), "brief.md")).toHaveLength(MAX_BRIEF_BYTES);
});

test.each([
  ["no bytes", Buffer.alloc(0), "is empty"],
  ["only white space", Buffer.from("\ufeff \r\n"), "is empty"],
  ["a zip file", Buffer.from("PK\x03\x04\0\0"), "is binary"],
  ["Latin-1", Buffer.from("Café", "latin1"), "not UTF-8"],
  ["UTF-16 that ends in half a character", Buffer.from("\ufeffDo it", "utf16le").subarray(0, -1), "not UTF-8"],
  ["one byte too many", Buffer.alloc(MAX_BRIEF_BYTES + 1, "a"), "over 1 MB"],
])("refuses %s", (_, bytes, words) => {
  expect(() => decodeBrief(bytes, "brief.md")).toThrow(
    expect.objectContaining({ code: "BAD_BRIEF", message: expect.stringMatching(`^brief.md: .*${words}`) }),
  );
});

test.each([
  ["no-break spaces after its markers", "##\u00a0 Goal: A\n-\u00a0One.\n2.\u00a0Two.\n"],
  ["a terminal's colours", "\x1b[1;32m## Goal: A\x1b[0m\n- One.\n2. Two.\n"],
])("keeps the goals and criteria of a brief with %s", (_, text) => {
  expect(decodeBrief(Buffer.from(text), "brief.md")).toBe("## Goal: A\n- One.\n2. Two.\n");
});
