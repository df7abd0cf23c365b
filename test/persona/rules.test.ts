// The reader of a persona, what a change does, and the texts derived from it.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withMembers } from "../../src/persona/json-edit.ts";
import { changePersona, confirmPersona, readPersona } from "../../src/persona/rules/persona.ts";
import {
  dropInOf,
  isSlashCommand,
  personaText,
  personaTextForHarness,
  personaTextForTurn,
  soulOf,
} from "../../src/persona/rules/texts.ts";
import { environmentLine, execValue, unitText } from "../../src/service/rules/unit-syntax.ts";

const AT = "2026-02-28T10:00:00.000Z";
const CZECH = { name: "Bára", language: "cs", user: "Jana", user_vocative: "Jano", user_instrumental: "Janou" };
const WHOLE = { ...CZECH, address: "informal", tone: "Stručně.", confirmed_at: AT };

function refusalOf(work) {
  try {
    work();
  } catch ({ code, message, details }) {
    return { code, message, ...details };
  }
  return null;
}

describe("the reader", () => {
  test.each([
    { name: "Ada" },
    WHOLE,
    { name: "𠮷".repeat(64), tone: "x".repeat(500), user: "x".repeat(64), language: "zh", address: "formal" },
    { name: "👩‍💻", language: "cs" },
    { ...CZECH, language: "en" },
    { name: "Ada", confirmed_at: "2026-01-01T00:30:00+02:00" },
  ])("takes %j as it is", (persona) => expect(readPersona(persona)).toStrictEqual(persona));

  test("trims each value", () => {
    expect(readPersona({ name: ` ${"x".repeat(64)} `, language: "en " })).toEqual({
      name: "x".repeat(64),
      language: "en",
    });
  });

  test.each([[null], [[]], ["Ada"], [1]])("refuses %j as a whole", (value) => {
    expect(refusalOf(() => readPersona(value))).toEqual({
      code: "BAD_PERSONA",
      message: expect.stringMatching(/braces/),
    });
  });

  test.each([
    ["name", undefined, "is missing. Give"],
    ["name", null, "is not a string"],
    ["name", "", "is blank"],
    ["name", " \u200b\u3164", "is blank"],
    ["name", "x".repeat(65), "is too long. Keep it to 64"],
    ...[..."\0\t\n\x1b\x7f\x85\u2028\u2029\u202a\u202e\u2066\u2069"].map((char) => [
      "name",
      `Ada${char}`,
      "holds a control",
    ]),
    ["name", "A\ud800", "holds half"],
    ["tone", "\udc00A", "holds half"],
    ["tone", "x".repeat(501), "is too long. Keep it to 500"],
    ["language", "de", "is not known. Make it one of en, cs, zh"],
    ["address", "rude", "is not known. Make it one of formal, informal"],
    ...["user", "user_vocative", "user_instrumental"].map((member) => [member, "x".repeat(65), "is too long"]),
    ["user_vocative", undefined, "is missing. Czech needs that case of the user's name: for Jana it is Jano."],
    ["user_instrumental", undefined, "is missing. Czech needs that case of the user's name: for Jana it is Janou."],
    ...["yesterday", "2026-02-28", "2026-02-30T10:00:00Z", "2026-02-28T25:00:00Z", "2026-02-28T10:00:00"].map(
      (time) => ["confirmed_at", time, "is not a time"],
    ),
    ["nmae", "Ada", "is not a member of a persona. They are name, language,"],
  ])("names %s when it is %j", (member, value, why) => {
    expect(refusalOf(() => readPersona({ ...WHOLE, [member]: value }))).toEqual({
      code: "BAD_PERSONA",
      member,
      message: expect.stringContaining(`"${member}" ${why}`),
    });
  });

  test("refuses a case without the name", () => {
    expect(refusalOf(() => readPersona({ name: "Ada", user_vocative: "Jano" })).message).toMatch(/case of "user"/);
  });

  test("finds faults in one order, whatever the order of the file", () => {
    const order = [
      "aa",
      "zz",
      "name",
      "language",
      "address",
      "user",
      "user_vocative",
      "user_instrumental",
      "user_accusative",
      "user_dative",
      "tone",
    ];
    const all = [...order, "confirmed_at"];
    const found = all.map((_, from) => {
      const broken = Object.fromEntries(
        all
          .slice(from)
          .map((member) => [member, 1])
          .reverse(),
      );
      return refusalOf(() => readPersona({ ...broken, ...WHOLE, ...broken })).member;
    });
    expect(found).toEqual(all);
  });
});

describe("a change", () => {
  const { confirmed_at: _, ...unconfirmed } = WHOLE;

  test("touches only what it names, and ends the confirmation unless it changes nothing", () => {
    expect(changePersona(WHOLE, { name: "Eva", tone: null })).toStrictEqual({
      ...CZECH,
      address: "informal",
      name: "Eva",
    });
    expect(changePersona(WHOLE, { name: "Eva" })).toStrictEqual({ ...unconfirmed, name: "Eva" });
    expect(changePersona(WHOLE, { name: "Bára", user: " Jana" })).toStrictEqual(WHOLE);
  });

  test("never leaves one person's cases with another's name", () => {
    expect(refusalOf(() => changePersona(WHOLE, { user: "Petr" })).member).toBe("user_vocative");
    expect(refusalOf(() => changePersona(WHOLE, { user: "Petr", user_vocative: "Petře" })).member).toBe(
      "user_instrumental",
    );
    expect(changePersona({ ...CZECH, user_accusative: "Janu", user_dative: "Janě" }, { user: null })).toStrictEqual({
      name: "Bára",
      language: "cs",
    });
  });

  test("mends a bad member, but drops no unknown one", () => {
    expect(changePersona({ name: 1, confirmed_at: "never" }, { name: "Ada" })).toStrictEqual({ name: "Ada" });
    expect(refusalOf(() => changePersona({ nmae: "Ada" }, { name: "Ada" })).member).toBe("nmae");
  });

  test("a confirmation stamps a valid persona", () => {
    expect(confirmPersona({ ...WHOLE, confirmed_at: "never" }, Date.parse(AT))).toStrictEqual(WHOLE);
    expect(refusalOf(() => confirmPersona({}, 0)).member).toBe("name");
  });

  test("is written into any layout of the file, and keeps its comments", () => {
    const key = fc.constantFrom("name", "tone", "user");
    const value = fc.string({ unit: "grapheme", maxLength: 4 });
    const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " /* note */ ", " // note\n");
    const comments = (text) => text.split("note").length;
    fc.assert(
      fc.property(
        fc.dictionary(key, value),
        fc.dictionary(key, fc.option(value, { nil: undefined })),
        fc.infiniteStream(gap),
        (before, changes, gaps) => {
          const space = () => gaps.next().value;
          const members = Object.entries(before).map(([name, text]) => `${space()}"${name}": ${JSON.stringify(text)}`);
          const text = `${space()}{${members.join(",")}${space()}}${space()}`;
          const edited = withMembers(text, Object.entries(changes));
          expect(JSON.parse(edited.replace(/\/\* note \*\/|\/\/ note/g, ""))).toEqual({ ...before, ...changes });
          expect(comments(edited)).toBe(comments(text));
        },
      ),
      { numRuns: 500 },
    );
  });
});

describe("the texts", () => {
  test.each([
    ["name-only", { name: "Ada" }],
    ["english", { name: "Ada", language: "en", address: "formal", user: 'Jo "100%" \\ Doe', tone: "Brief and dry." }],
    ["czech", { ...WHOLE, user_accusative: "Janu", user_dative: "Janě" }],
    ["chinese", { name: "小稳", language: "zh", address: "formal", user: "小明", tone: "简洁。" }],
  ])("of the persona %s are as in their golden files", async (name, persona) => {
    await expect(soulOf(persona)).toMatchFileSnapshot(`golden/${name}.soul.txt`);
    await expect(personaTextForHarness(persona)).toMatchFileSnapshot(`golden/${name}.block.txt`);
    await expect(dropInOf(persona)).toMatchFileSnapshot(`golden/${name}.conf`);
  });

  test.each([
    [{ address: "informal" }, "\nAddress the user informally.\n"],
    [{ language: "zh", address: "informal" }, "\n用“你”称呼用户。\n"],
    [{ language: "cs", address: "formal" }, "\nVykej.\n"],
    ...["Simonou", "Šárkou", "Zdeňkem", "Žofií"].map((name) => [{ ...CZECH, user_instrumental: name }, ` se ${name} `]),
    [{ ...CZECH, user_instrumental: "Josefem" }, " s Josefem "],
  ])("with %j say %j", (more, words) => expect(personaText({ name: "Ada", ...more })).toContain(words));

  test("open a turn while there is a persona, and once more when it has gone", () => {
    expect(personaTextForTurn(WHOLE, false)).toBe(
      `<persona>\nThis replaces any persona that you were given before.\n${personaText(WHOLE)}\n</persona>`,
    );
    expect([personaTextForTurn(null, true), personaTextForTurn(null, false)]).toEqual([
      expect.stringMatching(/no longer/),
      null,
    ]);
    const prompts = ["/compact", "/mcp:my-tool now", "/etc/hosts is wrong", "Try /compact", "/ what"];
    expect(prompts.filter(isSlashCommand)).toEqual(prompts.slice(0, 2));
  });

  test.each([
    ["user_accusative", CZECH],
    ["user", { name: "Ada", user: "Ja\u200dna" }],
    ["user", { name: "Ada", user: "𠀀".repeat(33) }],
    ["user_accusative", { ...CZECH, user_accusative: "Jan\ue000" }],
  ])("name the %s that T3 Code lacks or would refuse, in %j", (member, persona) => {
    expect(refusalOf(() => dropInOf(readPersona(persona))).member).toBe(member);
  });

  test("are quoted for systemd", () => {
    expect(environmentLine("A", 'ř 5% "$x" \\\n\x7f中')).toBe(String.raw`Environment="A=ř 5%% \"$x\" \\\x0a\x7f中"`);
    expect(execValue("/a $b/c", ["$HOME", "%h", ""])).toBe('"/a $b/c" "$$HOME" "%%h" ""');
    expect(unitText('50% "%"')).toBe('50%% "%%"');
  });
});
