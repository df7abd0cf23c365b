// Lists the tests in a Rust file, each as a line that changes when the test is altered or switched off.

import { loadParser, type Node, normalizedCode, type Parse } from "../../syntax/parser.ts";

const TEST_ATTRIBUTE = /^(?:\w+ :: )*(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b/;
const HARMLESS_ATTRIBUTE = /^(?:allow|expect|warn|deny|doc|derive|inline|macro_use|rustfmt)\b/;
const CONDITION = /^(?:cfg|path) |^cfg_attr .* (?:cfg|path|ignore) /;
const HOLDS_ITEMS =
  /^(?:(?:mod|impl|trait)_item|declaration_list|macro_\w+|token_\w+|if_expression|else_clause|block|ERROR)$/;
const ITEM = /^[ \t]*(?:[\w()]+ ){0,4}(?:fn|struct|enum|trait|type|mod|macro_rules!) (\w+)/gm;
const FOR_TESTS = /cfg \( (?:all \( )?test\b/;

export interface ListedTest {
  /** Changes when the test is altered or switched off. */
  code: string;
  /** For a doctest, the name of what it documents. */
  documents?: string;
}

export async function rustTests(text: string): Promise<ListedTest[]> {
  // A macro of this name changes what every test in the file asserts.
  const ownAsserts = text.match(/macro_rules!\s*(?:assert(?:_eq|_ne)?|panic)\b/g) ?? [];
  const parse = /#!?\s*\[[^\]]{0,2000}(?:test|quickcheck)/.test(text) && (await loadParser("rust"));
  const tests = parse ? parse(text, (root) => testsIn(root, ownAsserts, parse)) : [];
  return [...tests.map((code) => ({ code })), ...docTests(text)];
}

/** Each `mod name;` of a file, with the conditions under which it is compiled. */
export async function rustModules(text: string): Promise<Map<string, string>> {
  if (!/\bmod\s[^{;]{0,500};/.test(text)) return new Map();
  return (await loadParser("rust"))(text, (root) => {
    const modules = itemsIn(root).filter(({ item }) => item.type === "mod_item" && !item.childForFieldName("body"));
    const nameOf = (item: Node): string => normalizedCode(item.childForFieldName("name"));
    return new Map(modules.map(({ item, attributes }) => [nameOf(item), conditionsIn(attributes).join(" ")]));
  });
}

/** Tests, and the helpers that share a `#[cfg(test)]` module with them. */
function testsIn(node: Node, outer: string[], parse: Parse): string[] {
  const inner = node.namedChildren
    .filter(({ type }) => type === "inner_attribute_item")
    .map((item) => normalizedCode(item.firstNamedChild));
  const conditions = [...outer, ...conditionsIn(inner)];
  const inTestModule = conditions.some((condition) => FOR_TESTS.test(condition));
  return itemsIn(node).flatMap(({ item, attributes }) => {
    const isHelper = inTestModule && /^(?:function|const|static)_item$|^macro_definition$/.test(item.type);
    if (isHelper || attributes.some((attribute) => TEST_ATTRIBUTE.test(attribute))) {
      // A test may gain cases, so each case stands alone.
      const cases = attributes.filter((attribute) => /^(?:test_)?case\b/.test(attribute));
      const test = [
        ...conditions,
        ...attributes.filter((attribute) => !cases.includes(attribute)),
        normalizedCode(item),
      ];
      return ["", ...cases].map((one) => [...test, one].join(" | "));
    }
    if (!HOLDS_ITEMS.test(item.type)) return [];
    // A macro may drop the tests that it is given.
    const macro = /^macro_(?!rule)/.test(item.type) ? [normalizedCode(item.firstNamedChild)] : [];
    const within = [...conditions, ...macro, ...conditionsIn(attributes)];
    if (item.type !== "token_tree") return testsIn(item, within, parse);
    // The grammar leaves the body of a macro unparsed.
    const body = item.text.slice(1, -1);
    return /\b(?:fn|const|static)\b/.test(body) ? parse(body, (root) => testsIn(root, within, parse)) : [];
  });
}

/** The children of a node, each with the attributes that are written above it. */
function itemsIn({ namedChildren }: Node): { item: Node; attributes: string[] }[] {
  const above: string[] = [];
  return namedChildren.flatMap((node) => {
    if (node.type === "attribute_item") above.push(normalizedCode(node.firstNamedChild));
    if (/attribute_item$|comment$/.test(node.type)) return [];
    const item = (node.type === "expression_statement" && node.firstChild) || node;
    return { item, attributes: above.splice(0).filter((attribute) => !HARMLESS_ATTRIBUTE.test(attribute)) };
  });
}

function conditionsIn(attributes: string[]): string[] {
  return attributes.filter((attribute) => CONDITION.test(attribute));
}

/** Line by line, so that an example may grow. */
function docTests(text: string): ListedTest[] {
  // Each piece ends with the name of an item, and so holds that item's docs.
  const ends = [...text.matchAll(ITEM)].map(({ index, 0: head, 1: name = "" }) => ({ end: index + head.length, name }));
  return [...ends, { end: text.length, name: "the file" }].flatMap(({ end, name }, at) =>
    exampleLines(text.slice(ends[at - 1]?.end ?? 0, end)).map((code) => ({ code, documents: name })),
  );
}

function exampleLines(text: string): string[] {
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
