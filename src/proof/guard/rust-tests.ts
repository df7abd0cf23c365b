// Lists the tests in a Rust file, each as a line that changes when the test is altered or switched off.

import { flatten, isGroup, parseCode, type Token } from "./tokens.ts";

interface Item {
  attributes: string[];
  tokens: Token[];
}

const TEST_ATTRIBUTE = /^(?:\w+ : : )*(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b/;
const HARMLESS_ATTRIBUTE = /^(?:allow|expect|warn|deny|doc|derive|inline|macro_use|rustfmt)\b/;
const CONDITION = /^(?:cfg|path) |^cfg_attr .* (?:cfg|path|ignore) /;
const FOR_TESTS = /^cfg \( (?:all \( )?test\b/;

export function rustTests(text: string): string[] {
  // A macro of this name changes what every test in the file asserts.
  const ownAsserts = text.match(/macro_rules!\s*(?:assert(?:_eq|_ne)?|panic)\b/g) ?? [];
  return [...testsIn(parseCode(text, "rust"), ownAsserts), ...docTests(text)];
}

/** Each `mod name;` of a file, with the conditions under which it is compiled. */
export function rustModules(text: string): Map<string, string> {
  return new Map(
    readItems(parseCode(text, "rust")).items.flatMap(({ attributes, tokens }) => {
      const [keyword, name, end] = tokens.slice(-3);
      if (keyword !== "mod" || typeof name !== "string" || end !== ";") return [];
      return [[name, attributes.filter((attribute) => CONDITION.test(attribute)).join(" ")] as const];
    }),
  );
}

/** Tests, and the helpers that share a `#[cfg(test)]` module with them. */
function testsIn(tokens: Token[], outer: string[]): string[] {
  const { items, innerAttributes } = readItems(tokens);
  const conditions = [...outer, ...innerAttributes.filter((attribute) => CONDITION.test(attribute))];
  const inTestModule = conditions.some((condition) => FOR_TESTS.test(condition));
  return items.flatMap(({ attributes, tokens }) => {
    const body = tokens.at(-1);
    const isTest = attributes.some((attribute) => TEST_ATTRIBUTE.test(attribute));
    const isHelper = inTestModule && ["fn", "const", "static", "macro_rules"].some((word) => tokens.includes(word));
    if (isTest || isHelper) {
      const meaningful = attributes.filter((attribute) => !HARMLESS_ATTRIBUTE.test(attribute));
      // A test may gain cases, so each case stands alone.
      const cases = meaningful.filter((attribute) => /^(?:test_)?case\b/.test(attribute));
      const test = [...conditions, ...meaningful.filter((attribute) => !cases.includes(attribute)), flatten(tokens)];
      return ["", ...cases].map((one) => [...test, one].join(" | "));
    }
    if (!isGroup(body, "{") || tokens.includes("fn")) return [];
    // A macro may drop the tests that it is given.
    const macro = tokens.includes("!") ? [flatten(tokens.slice(0, -1))] : [];
    return testsIn(body.tokens, [...conditions, ...macro, ...attributes.filter((one) => CONDITION.test(one))]);
  });
}

function readItems(tokens: Token[]): { items: Item[]; innerAttributes: string[] } {
  const items: Item[] = [];
  const innerAttributes: string[] = [];
  let item: Item = { attributes: [], tokens: [] };
  for (const token of tokens) {
    const opening = item.tokens.length <= 2 ? flatten(item.tokens) : "";
    if (isGroup(token, "[") && (opening === "#" || opening === "# !")) {
      (opening === "#" ? item.attributes : innerAttributes).push(flatten(token.tokens));
      item.tokens = [];
      continue;
    }
    item.tokens.push(token);
    if (token === ";" || isGroup(token, "{")) {
      items.push(item);
      item = { attributes: [], tokens: [] };
    }
  }
  return { items, innerAttributes };
}

/** Line by line, so that an example may grow. */
function docTests(text: string): string[] {
  const docs = [...text.matchAll(/^[ \t]*\/\/[/!](.*)/gm)].map(([, line = ""]) => line.trim()).join("\n");
  return [...docs.matchAll(/^```(.*)\n([\s\S]*?)^```/gm)]
    .map(([, kind = "", code = ""]) => ({ kind: kind.replace(/^rust,?/, ""), code }))
    .filter(({ kind }) => /^(?:$|should_panic|compile_fail|edition)/.test(kind))
    .flatMap(({ kind, code }) =>
      code
        .split("\n")
        .filter((line) => !/^(?:# )?(?:$|\/\/|use )/.test(line))
        .map((line) => `doc ${kind} | ${line.replace(/\s+/g, "")}`),
    );
}
