// Says which statements may be added to a suite or a test without acting on the tests that are there.

import { calleeOf, declaredNames, FUNCTION, importsOf, isName, namesIn, outerNames } from "../../../syntax/names.ts";
import {
  ancestors,
  descendants,
  fieldOf,
  marksOf,
  namedChildren,
  type Syntax,
  unwrap,
} from "../../../syntax/source.ts";
import { checksSomething, isAssertion, testOf, testsIn } from "../../../syntax/tests.ts";
import { changesWhatFollows, excusesTest, reachesOtherTests } from "./effects.ts";

export const STATEMENTS = /^(?:program|module|source_file|(?:statement_)?block|declaration_list)$/;
export const HOOK_CALL = /^(?:\w+\.)?(?:(?:before|after)(?:Each|All)?|setup|teardown)$/;

/** Names that a test runner or the language looks for by itself. */
const HOOK_NAME =
  /^(?:(?:async)?(?:set_?up|tear_?down)(?:_?(?:class|module|method|function|test|suite))?|pytest(?:mark|_\w+)|collect_ignore\w*|load_tests|__\w+__|TestMain|init)$/i;
const TEST_CASE_MEMBER = /^(?:run|debug|fail\w*|skipTest|subTest|doCleanups|_(?:call|base|get|add|outcome|feed)\w*)$/;
const PLAIN_DECORATOR =
  /^@(?:\w+\.)*(?:fixture|staticmethod|classmethod|property|\w*contextmanager|dataclass|composite|\w*cache|total_ordering)\b/;
const COMPOUND = /^(?:(?:for|for_in|if|with)_statement|(?:for|if)_expression|(?:statement_)?block)$/;
/** They take effect from where they stand. Other declarations do so for their whole block. */
const ORDERED_DECLARATION =
  /^(?:(?:let|lexical|short_var|var)_declaration|assignment|function_definition|class_definition)$/;
const VARIABLE = /^(?:(?:lexical|variable|var|short_var|let)_declaration|assignment)$/;
const CLOSING = /^(?:Ok\(\(\)\)|t\.end\(\)|done\(\));?$/;

/** A list of statements in the old version of a file, and what may be added to it. */
export class Scope {
  /** `script` is the body of a test. `inner` is a block inside a test. A `helper` may gain nothing. */
  readonly #kind: "suite" | "script" | "inner" | "helper";
  readonly #list: Syntax;
  readonly #root: Syntax;
  readonly #test: Syntax;
  readonly #newRoot: Syntax;
  #usedNames: Set<string> | undefined;

  constructor(list: Syntax, newRoot: Syntax) {
    const around = [list, ...ancestors(list)];
    const root = around.at(-1) ?? list;
    const owner = around.flatMap((node) => testOf(node) ?? [])[0];
    const isScript =
      !owner && namedChildren(root).some((one) => isAssertion(unwrap(one))) && testsIn(root).length === 0;
    const isInFunction = around.some(({ type }) => FUNCTION.test(type));
    [this.#list, this.#root, this.#newRoot, this.#test] = [list, root, newRoot, owner?.statement ?? root];
    if (owner?.kind === "test") this.#kind = owner.body === list ? "script" : "inner";
    else if (isScript) this.#kind = list === root ? "script" : isInFunction ? "helper" : "inner";
    else this.#kind = list === root || owner?.body === list || list.children.some(testOf) ? "suite" : "helper";
  }

  /** `later` gives the old statements that come after the new one. */
  allows(added: Syntax, later: () => Syntax[]): boolean {
    if (this.#kind === "helper" || reachesOtherTests(added, this.#newRoot)) return false;
    if (this.#kind === "suite") return !this.shadows(added) && this.#belongsInSuite(added);
    if (!testOf(added) && excusesTest(added)) return false;
    if (!ORDERED_DECLARATION.test(unwrap(added).type) && this.shadows(added)) return false;
    if (this.#kind === "inner") return this.#mayPrecede(added, [this.#test]);
    const rest = later().filter(({ text }) => !CLOSING.test(text));
    return rest.length === 0 || this.#mayPrecede(added, rest);
  }

  /** Whether the old code uses or declares a name that the statement declares. */
  shadows(added: Syntax): boolean {
    // A method of a Go suite is a test like any other.
    if (unwrap(added).type === "method_declaration" && testOf(added)) return false;
    return declaredNames(added).some((name) => this.uses(name));
  }

  uses(name: string): boolean {
    this.#usedNames ??=
      this.#list.parent?.type === "class_definition"
        ? memberNames(this.#list.parent, this.#root)
        : usedNames(this.#list);
    return this.#usedNames.has(name);
  }

  #belongsInSuite(added: Syntax, isInNewSuite = false): boolean {
    const [node, test, names] = [unwrap(added), testOf(added), declaredNames(added)];
    // The body of a JavaScript suite runs before any test does.
    if (test?.kind === "suite" && node.type === "call_expression")
      return statementsOf(test.body).every((inner) => this.#belongsInSuite(inner, true));
    if (test) return true;
    if (
      isInNewSuite &&
      (HOOK_CALL.test(calleeOf(node)) || /^this\.\w+$/.test(calleeOf(node)) || /comment$/.test(node.type))
    )
      return true;
    if (importsOf(added)) return isInNewSuite;
    if (names.length > 0) return this.#isPlainDeclaration(added, names);
    if (this.#callsOwnCheck(node) || /^\w*[tT]ester\.run$/.test(calleeOf(node))) return true;
    const blocks = blocksOf(node);
    return (
      blocks.length > 0 &&
      checksSomething(node) &&
      blocks.flatMap(statementsOf).every((inner) => this.#belongsInSuite(inner))
    );
  }

  #isPlainDeclaration(added: Syntax, names: string[]): boolean {
    const isMember = added.parent?.parent?.type === "class_definition";
    const isHook = (name: string): boolean => HOOK_NAME.test(name) || (isMember && TEST_CASE_MEMBER.test(name));
    const marks = marksOf(added).filter(({ type }) => type === "decorator");
    if (this.#root.type !== "program" && names.some(isHook)) return false;
    if (marks.some(({ text }) => !PLAIN_DECORATOR.test(text) || /\b(?:autouse|name)\s*=/.test(text))) return false;
    if (!VARIABLE.test(unwrap(added).type)) return true;
    // A value that is computed and never used was computed for its effect.
    const isComputed = descendants(added, ({ type }) => FUNCTION.test(type)).some((node) => calleeOf(node) !== "");
    const isUsed = (name: string): boolean => name !== "_" && this.#newRoot.text.split(name, 3).length > 2;
    if (isComputed && added.type !== "export_statement" && !names.some(isUsed)) return false;
    return !changesWhatFollows(added, () => false, new Set(names));
  }

  /** An assertion, a subtest, or a variable for them, none of which touches what the `later` statements use. */
  #mayPrecede(added: Syntax, later: Syntax[]): boolean {
    const ownNames = new Set(descendants(added).flatMap(declaredNames));
    const isLive = (name: string): boolean => {
      const next = later.find((statement) => statement.text.includes(name) && namesIn(statement).includes(name));
      const isSetAnew =
        next &&
        ((declaredNames(next).includes(name) && namesIn(next).filter((one) => one === name).length === 1) ||
          startsByBinding(next, name));
      return name !== "_" && next !== undefined && !isSetAnew;
    };
    // Python has no scope but the function's.
    const declared = this.#root.type === "module" ? [...ownNames] : declaredNames(added);
    const bound = descendants(added).filter(isLastingBinding).flatMap(namesIn);
    if ([...declared, ...bound].some(isLive) || !this.#onlyChecks(added)) return false;
    return !changesWhatFollows(added, (name) => this.#variables().has(name) && isLive(name), ownNames);
  }

  #onlyChecks(statement: Syntax): boolean {
    const node = unwrap(statement);
    if (isAssertion(node) || testOf(statement) || declaredNames(statement).length > 0 || this.#callsOwnCheck(node))
      return true;
    const blocks = blocksOf(node);
    const expectsError = node.type === "with_statement" && descendants(node.children[1] ?? node).some(isAssertion);
    return (
      expectsError || (blocks.length > 0 && blocks.flatMap(statementsOf).every((inner) => this.#onlyChecks(inner)))
    );
  }

  /** A call to a function or macro of this file that asserts or declares tests. */
  #callsOwnCheck(node: Syntax): boolean {
    const name = calleeOf(node).replace(/^self\./, "");
    if (name === "") return false;
    const helper = ancestors(node)
      .flatMap(namedChildren)
      .find((one) => declaredNames(one).includes(name));
    if (helper?.type === "macro_definition") return /\bassert|#\[test\]/.test(helper.text);
    return helper !== undefined && (this.#kind === "suite" ? testsIn(helper).length > 0 : checksSomething(helper));
  }

  #knownVariables: Set<string> | undefined;

  /** The variables and parameters that the test can see. */
  #variables(): Set<string> {
    if (this.#knownVariables) return this.#knownVariables;
    const own = descendants(this.#test);
    const isVariable = (node: Syntax): boolean =>
      VARIABLE.test(unwrap(node).type) &&
      !importsOf(node) &&
      !FUNCTION.test(fieldOf(namedChildren(unwrap(node))[0], "value")?.type ?? "");
    const declared = [...own, ...ancestors(this.#test).flatMap(namedChildren)]
      .filter(isVariable)
      .flatMap(declaredNames);
    const parameters = own.filter(({ field }) => field === "parameters" || field === "alias").flatMap(namesIn);
    this.#knownVariables = new Set([...declared, ...parameters.filter((name) => name !== "t")]);
    return this.#knownVariables;
  }
}

/** What a loop, an `as` or a `var` sets, where the code after its block sees that value too. */
function isLastingBinding({ field, parent }: Syntax): boolean {
  if (field === "alias") return true;
  if (field === "name") return parent?.parent?.type === "variable_declaration";
  const isLoop = /^(?:for(?:_in)?_statement|range_clause)$/.test(parent?.type ?? "");
  return field === "left" && isLoop && !parent?.children.some(({ text }) => /^(?:const|let|:=)$/.test(text));
}

/** Whether the head of a loop or a `with` sets the name, and does not read it. */
function startsByBinding(statement: Syntax, name: string): boolean {
  const head = descendants(statement, ({ type }) => STATEMENTS.test(type));
  const mentions = head.filter((node) => isName(node) && node.text === name);
  return mentions.length === 1 && head.filter(isLastingBinding).flatMap(namesIn).includes(name);
}

function usedNames(list: Syntax): Set<string> {
  return new Set(list.children.flatMap((statement) => [...outerNames(statement)]));
}

/** What a Python class declares or reads from `self`, with the classes of the file that it extends. */
function memberNames(definition: Syntax, root: Syntax): Set<string> {
  const classes = descendants(root).filter(({ type }) => type === "class_definition");
  const extend = (a: Syntax, b: Syntax): boolean =>
    namesIn(fieldOf(a, "superclasses")).includes(fieldOf(b, "name")?.text ?? "");
  const lineage = new Set([definition]);
  for (const known of lineage) for (const other of classes) if (extend(known, other)) lineage.add(other);
  return new Set(
    [...lineage].flatMap((one) => [
      ...namedChildren(fieldOf(one, "body")).flatMap(declaredNames),
      ...[...one.text.matchAll(/\b(?:self|cls)\.(\w+)/g)].map(([, name = ""]) => name),
      ...descendants(one)
        .filter(({ type }) => type === "parameters")
        .flatMap(namesIn),
    ]),
  );
}

/** The outermost blocks of a loop, a condition, or a call to `forEach`. */
function blocksOf(node: Syntax): Syntax[] {
  if (calleeOf(node).endsWith(".forEach"))
    return namedChildren(fieldOf(node, "arguments")).flatMap((one) => fieldOf(one, "body") ?? []);
  if (!COMPOUND.test(node.type)) return [];
  if (STATEMENTS.test(node.type)) return [node];
  return node.children
    .filter(({ field }) => /^(?:body|consequence|alternative)$/.test(field ?? ""))
    .map((block) => (block.type === "else_clause" ? (block.children.at(-1) ?? block) : block));
}

function statementsOf(body: Syntax | undefined): Syntax[] {
  return !body || STATEMENTS.test(body.type) ? namedChildren(body) : [body];
}
