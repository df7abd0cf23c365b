// Exactly where a text is cut for Discord.

import { expect, test } from "vitest";
import { fitMessage, splitMessage, splitText } from "../../../src/discord/rules/split.ts";

const x = (length: number): string => "x".repeat(length);
const cut = (text: string): string[] => splitText(text, 100).map(({ reopen, text, close }) => reopen + text + close);

test.each([
  ["at the last line end, before any space", `a\nb\n${x(60)} ${x(60)}`, ["a\nb\n", `${x(60)} `, x(60)]],
  ["at a space that is half way", `${x(49)} ${x(60)}`, [`${x(49)} `, x(60)]],
  ["in a word rather than at an early space", `${x(48)} ${x(60)}`, [`${x(48)} ${x(51)}`, x(9)]],
  ["at no space that has a mark on it", `${x(60)} \u0301${x(50)}`, [`${x(60)} \u0301${x(38)}`, x(12)]],
  ["before a character that would lose its last part", `${x(98)}👍🏽`, [x(98), "👍🏽"]],
  ["nowhere if it fits", `a\n${x(98)}`, [`a\n${x(98)}`]],
])("a text is cut %s", (_, text, pieces) => {
  expect(cut(text)).toEqual(pieces);
});

test("a character that no message holds is cut between its marks, never inside one", () => {
  const marks = (count: number): string => "\u{1d165}".repeat(count);
  expect(cut(`a${marks(60)}`)).toEqual([`a${marks(49)}`, marks(11)]);
});

test.each([
  [
    "is closed, and opened again with its language",
    `~ts\n${x(60)}\n${x(60)}\n~`,
    [`~ts\n${x(60)}\n~`, `~ts\n${x(60)}\n~`],
  ],
  ["is cut inside a long line, with room for its fence", `~c\n${x(100)}\n~`, [`~c\n${x(91)}\n~`, `~c\n${x(9)}\n~`]],
  ["with no language is never posted empty", `~\n${x(100)}\n~`, [`~\n${x(92)}\n~`, `~\n${x(8)}\n~`]],
  ["that is never closed gets a fence", "~sh\r\nls", ["~sh\r\nls\n~"]],
  ["leaves no empty block before a cut", `a\n~ts\n${x(89)}\n~`, ["a\n", `~ts\n${x(89)}\n~`]],
  ["leaves no empty block after a cut", `~\na\n${x(88)}\n~ and more`, ["~\na\n~", `~\n${x(88)}\n~ `, "and more"]],
  ["is not opened again once closed", `~\na\n~\n${x(100)}`, ["~\na\n~\n", x(100)]],
  ["takes no words for its language", `~a b\n${x(60)}\n${x(60)}~`, [`~a b\n${x(60)}\n~`, `~\n${x(60)}~`]],
  ["with a longer fence keeps its language", `~\`md\n${x(60)}\n${x(60)}~`, [`~\`md\n${x(60)}\n~`, `~md\n${x(60)}~`]],
  ["is not cut inside its closing fence", `~${x(95)}~`, [`~${x(93)}\n~`, `~\n${x(2)}~`]],
  ["far into the text keeps its language", `${x(60)}\n~ts\na\n${x(60)}~`, [`${x(60)}\n~ts\na\n~`, `~ts\n${x(60)}~`]],
  ["is not cut inside its fence", `${x(98)}~a~`, [x(98), "~a~"]],
])("a code block %s", (_, text, pieces) => {
  const fenced = (short: string): string => short.replaceAll("~", "```");
  expect(cut(fenced(text))).toEqual(pieces.map(fenced));
});

test("a blank text is no message", () => {
  expect([splitMessage(""), splitMessage(" \n"), fitMessage(" \n")]).toEqual([[], [], ""]);
});

test("one message ends with a mark that fits, at a line end only if that is past its half", () => {
  expect(fitMessage(` ${x(98)}\n`, 100)).toBe(x(98));
  expect(fitMessage(`a\n${x(500)}`, 100)).toBe(`a\n${x(96)}\n…`);
  expect(fitMessage(`${x(49)}\n${x(500)}`, 100)).toBe(`${x(49)}\n…`);
});
