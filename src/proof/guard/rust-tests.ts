// Lists the tests in a Rust file, each as a line that changes when the test is altered or switched off.

import { loadParser, type Node, type Parse } from "../../syntax/parser.ts";
import { normalize } from "../../syntax/tokens.ts";

const TEST_ATTRIBUTE = /^(?:\w+ :: )*(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)\b/;
const HARMLESS_ATTRIBUTE = /^(?:allow|expect|warn|deny|doc|derive|inline|macro_use|rustfmt)\b/;
const CONDITION = /^(?:cfg|path) |^cfg_attr .* (?:cfg|path|ignore) /;
const HOLDS_ITEMS =
  /^(?:(?:mod|impl|trait)_item|declaration_list|macro_\w+|token_\w+|if_expression|else_clause|block|ERROR)$/;
const FOR_TESTS = /^cfg \( (?:all \( )?test\b/;

export async function rustTests(text: string): Promise<string[]> {
  // A macro of this name changes what every test in the file asserts.
  const ownAsserts = text.match(/macro_rules!\s*(?:assert(?:_eq|_ne)?|panic)\b/g) ?? [];
  const parse = /#!?\s*\[[^\]]*(?:test|quickcheck)/.test(text) && (await loadParser("rust"));
  return [...(parse ? parse(text, (root) => testsIn(root, ownAsserts, parse)) : []), ...docTests(text)];
}

/** Each `mod name;` of a file, with the conditions under which it is compiled. */
export async function rustModules(text: string): Promise<Map<string, string>> {
  if (!/\bmod\s[^{;]*;/.test(text)) return new Map();
  return (await loadParser("rust"))(text, ({ children }) => {
    const modules = children.filter((item) => item.type === "mod_item" && !item.childForFieldName("body"));
    return new Map(modules.map((item) => [normalize(item.childForFieldName("name")), conditionsOn(item).join(" ")]));
  });
}

/** Tests, and the helpers that share a `#[cfg(test)]` module with them. */
function testsIn({ namedChildren: items }: Node, outer: string[], parse: Parse): string[] {
  const inner = items
    .filter(({ type }) => type === "inner_attribute_item")
    .map((item) => normalize(item.firstNamedChild));
  const conditions = [...outer, ...inner.filter((attribute) => CONDITION.test(attribute))];
  const inTestModule = conditions.some((condition) => FOR_TESTS.test(condition));
  return items.flatMap((statement) => {
    if (/attribute_item$|comment$/.test(statement.type)) return [];
    const item = (statement.type === "expression_statement" && statement.firstChild) || statement;
    const attributes = attributesOn(statement).filter((attribute) => !HARMLESS_ATTRIBUTE.test(attribute));
    const isHelper = inTestModule && /^(?:function|const|static)_item$|^macro_definition$/.test(item.type);
    if (isHelper || attributes.some((attribute) => TEST_ATTRIBUTE.test(attribute))) {
      // A test may gain cases, so each case stands alone.
      const cases = attributes.filter((attribute) => /^(?:test_)?case\b/.test(attribute));
      const test = [...conditions, ...attributes.filter((attribute) => !cases.includes(attribute)), normalize(item)];
      return ["", ...cases].map((one) => [...test, one].join(" | "));
    }
    if (!HOLDS_ITEMS.test(item.type)) return [];
    // A macro may drop the tests that it is given.
    const macro = /^macro_(?!rule)/.test(item.type) ? [normalize(item.firstNamedChild)] : [];
    const within = [...conditions, ...macro, ...conditionsOn(statement)];
    if (item.type !== "token_tree") return testsIn(item, within, parse);
    // The grammar leaves the body of a macro unparsed.
    const body = item.text.slice(1, -1);
    return /\b(?:fn|const|static)\b/.test(body) ? parse(body, (root) => testsIn(root, within, parse)) : [];
  });
}

function attributesOn({ previousNamedSibling: above }: Node): string[] {
  if (above?.type.endsWith("comment")) return attributesOn(above);
  return above?.type === "attribute_item" ? [...attributesOn(above), normalize(above.firstNamedChild)] : [];
}

function conditionsOn(item: Node): string[] {
  return attributesOn(item).filter((attribute) => CONDITION.test(attribute));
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
