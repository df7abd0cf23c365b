// Tells whether code that was added to a test file can act on the tests that were there.

import { calleeOf, FUNCTION, importsOf, namesIn } from "../../../syntax/names.ts";
import { descendants, fieldOf, namedChildren, type Syntax } from "../../../syntax/source.ts";
import { isAssertion } from "../../../syntax/tests.ts";

/** Calls that reach other tests from wherever they stand. */
const FAR_REACHING =
  /^(?:[\w.]+\.only\b|f(?:it|describe|context)$|(?:process|os|sys|syscall|pytest|Deno)\.(?:_?exit|Exit|reallyExit|abort)$|(?:std::)?process::exit$|_?exit$|(?:vi|jest)\.(?:mock|unmock|doMock)$|expect\.(?:extend|add)|chai\.use$|mock\.module$|atexit\.|eval$|exec$)/;
/** What all tests rely on. Others rely on what the file imports. */
const SHARED = /^(?:assert|expect|it|test|describe|globalThis|global|unittest|pytest|builtins)$/;
const ENDS_TEST = /(?:^|\.)(?:[sS]kip(?:Test|f|Now)?|importorskip|xfail|todo|fixme|recover)$|^test\.fail$/;
/** The names of functions that change what later code sees. */
const CHANGES_STATE =
  /(?:^|[.:])(?:set|reset|clear|init|mock|spy|stub|patch|use|register|install|configure|enable|disable|chdir|seed|push|pop|shift|unshift|splice|sort|reverse|append|extend|insert|remove|delete|update|assign|define|next|write|close|start|Set|Chdir|Register)(?![a-z])/;
const ONLY_READS =
  /(?:^|[.:])(?:len|length|String|str|repr|type|isinstance|stringify|isArray|keys|includes|DeepEqual|Equal|Sprintf?|(?:get|Get|is|Is|has|Has|to|as)(?![a-z])\w*)$/;
const ASSIGNMENT =
  /^(?:augmented_)?assignment(?:_expression|_statement)?$|^compound_assignment_expr$|^(?:update_expression|(?:inc|dec|delete)_statement|named_expression)$/;
const JUMP = /^(?:return|break|continue|goto|defer|yield)(?:_statement|_expression)?$/;

/** Whether the code does not parse, focuses on a test, ends the run, or replaces something that other tests use. */
export function reachesOtherTests(added: Syntax, root: Syntax): boolean {
  return descendants(added).some((node) => {
    if (node.type === "ERROR" || FAR_REACHING.test(calleeOf(node))) return true;
    if (node.type === "pair") return /^["']?only\b/.test(node.text) && !node.text.endsWith("false");
    if (node.type === "attribute_item") return /macro_(?:use|export)|global_allocator|\bctor\b/.test(node.text);
    if (node.type === "decorator") return /\.only\b/.test(node.text);
    const target = ASSIGNMENT.test(node.type) ? fieldOf(node, "left")?.text : undefined;
    if (!target || /^(?:process\.env|os\.environ)\b/.test(target)) return false;
    const [, owner = ""] = /^([\w$]+)[.[]/.exec(target) ?? [];
    return SHARED.test(owner) || /\.prototype\b|^process\.exit/.test(target) || importedNames(root).has(owner);
  });
}

const imported = new WeakMap<Syntax, Set<string>>();

function importedNames(root: Syntax): Set<string> {
  const names =
    imported.get(root) ??
    new Set(
      namedChildren(root)
        .flatMap((one) => importsOf(one) ?? [])
        .map(({ name }) => name),
    );
  imported.set(root, names);
  return names;
}

/** Whether the code can mark the test that it is in as skipped, or hide that it failed. */
export function excusesTest(added: Syntax): boolean {
  // With a `yield` anywhere in it, a call to a Python function runs none of its body.
  const yields = (node: Syntax): boolean => node.type === "yield" && !isInFunction(node, added);
  return descendants(added).some((node) => ENDS_TEST.test(calleeOf(node)) || yields(node));
}

/**
 * Whether running the code can change what follows it: it jumps, assigns, calls something that is named for changing
 * state, or hands one of `variables` to a function that may do so.
 */
export function changesWhatFollows(
  added: Syntax,
  isVariable: (name: string) => boolean,
  ownNames: Set<string>,
): boolean {
  const isOwn = (node: Syntax | undefined): boolean => ownNames.has(namesIn(node)[0] ?? "");
  const isDeferred = (node: Syntax): boolean =>
    FUNCTION.test(node.type) && node.parent?.type !== "arguments" && node.parent?.field !== "function";
  return descendants(added, isDeferred).some((node) => {
    if (JUMP.test(node.type) && node.named) return !isInFunction(node, added);
    if (ASSIGNMENT.test(node.type)) return !isOwn(fieldOf(node, "left") ?? node);
    const callee = calleeOf(node);
    if (callee === "" || isAssertion(node) || ONLY_READS.test(callee)) return false;
    if (namesIn(node).some((name) => isVariable(name) && !ownNames.has(name))) return true;
    return CHANGES_STATE.test(callee.replace(/\(.*\)/s, "")) && !isOwn(node);
  });
}

function isInFunction(node: Syntax, within: Syntax): boolean {
  return (
    node !== within && node.parent !== null && (FUNCTION.test(node.parent.type) || isInFunction(node.parent, within))
  );
}
