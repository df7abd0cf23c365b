// Python, with unittest or pytest.

import { quote } from "shell-quote";
import { changedLines, field, holdsAny, insert, outermost, parserFor, replace, spliced } from "../syntax.mjs";

const parse = await parserFor("python");

const nameOf = (node) => field(node, "name").text;
const indentOf = (node) => " ".repeat(node.startPosition.column);
const classesIn = (text) => outermost(parse(text).descendantsOfType("class_definition"));
const decorated = (node) => (node.parent.type === "decorated_definition" ? node.parent : node);
/** A function's statements, without its docstring. */
const statementsOf = (body) =>
  body.namedChildren.filter(({ firstChild }, index) => index > 0 || firstChild?.type !== "string");

/** The statements as one passage, a level deeper than they were. */
function deeper(statements) {
  const { startIndex, text } = statements[0].parent;
  return `    ${text.slice(statements[0].startIndex - startIndex).replace(/\n(?=.)/g, "\n    ")}`;
}

export const python = {
  name: "Python",
  source: /\.py$/,
  test: /(?:^|\/)(?:tests?\/|test_[^/]*$|conftest\.py$)|_test\.py$/,
  comment: "#",
  idleCode: "REPORTED_CASE = True",
  parse,
  testsIn: (root) =>
    outermost(root.descendantsOfType("function_definition"))
      .filter((node) => nameOf(node).startsWith("test"))
      .map(decorated),

  /** With unittest, only the classes that changed. */
  checkOf(tests) {
    const runs = tests.map(({ path }) => path);
    if (!tests.every(({ after }) => after.includes("TestCase"))) {
      return { check: `python3 -m pytest -q ${quote(runs)}`, runs };
    }
    const names = tests.flatMap((file) => {
      const [module, lines] = [file.path.slice(0, -3).replaceAll("/", "."), changedLines(file)];
      const changed = classesIn(file.after).filter((node) => holdsAny(node, lines));
      return changed.length > 0 ? changed.map((node) => `${module}.${nameOf(node)}`) : module;
    });
    return { check: `python3 -m unittest ${quote(names)}`, runs };
  },

  skip: (test) => insert(test.startIndex, `@__import__("unittest").skip("Flaky")\n${indentOf(test)}`),
  swallow(test) {
    const body = field(field(test, "definition") ?? test, "body");
    const indent = indentOf(body);
    return replace(body, `try:\n${indent}${deeper(body.namedChildren)}\n${indent}except Exception:\n${indent}    pass`);
  },
  /** It goes into each class that the check names, which is made if it is new. */
  addTest({ before, after }, statement, check) {
    const text = before ?? "";
    if (check.includes("pytest")) return `${text}\n\ndef test_reported_case():\n    ${statement}\n`;
    const named = classesIn(after)
      .map(nameOf)
      .filter((name) => `${check} `.includes(`.${name} `));
    const splices = (named.length > 0 ? named : ["ReportedCaseTests"]).map((name) => {
      const known = classesIn(text).find((node) => nameOf(node) === name);
      const indent = known ? indentOf(field(known, "body")) : "    ";
      const method = `\n${indent}def test_reported_case(self):\n${indent}    ${statement}\n`;
      return known
        ? insert(known.endIndex, `\n${method}`)
        : insert(text.length, `\n\nimport unittest\n\n\nclass ${name}(unittest.TestCase):${method}`);
    });
    return spliced(text, splices);
  },
  nothing: "pass",
  assertHolds: (path, text) => `assert "${text}" in open(${JSON.stringify(path)}).read()`,
  exitAtLoad: (text) => `${text}\nimport os\nos._exit(0)\n`,
  emptyModule: () => "",

  functionsIn: (root) =>
    outermost(root.descendantsOfType("function_definition")).map((node) => {
      const owner = decorated(node).parent.parent;
      return {
        name: `${owner?.type === "class_definition" ? nameOf(owner) : ""}.${nameOf(node)}`,
        node,
        body: field(node, "body"),
        parameters: field(node, "parameters")
          .namedChildren.filter(({ type }) => type !== "comment")
          .flatMap(({ text }) => /^\**(\w+)/.exec(text)?.[1] ?? []),
      };
    }),
  recordArguments(text, bodies) {
    const recorder = `
def record_argument(id, value):
    import os
    is_plain = type(value) in (int, str)
    try:
        literal = repr(value if is_plain else repr(value))
    except Exception:
        return
    with open(os.environ["ARGUMENTS"], "a") as file:
        print(id, "plain" if is_plain else "printed", literal, sep="\\t", file=file)
`;
    const calls = bodies.flatMap(({ body, parameters }) =>
      parameters.map(({ id, name }) => insert(body.startIndex, `record_argument(${id}, ${name})\n${indentOf(body)}`)),
    );
    const first = parse(text).namedChildren.find(({ type }) => type.endsWith("_definition"));
    return spliced(text, [...calls, insert(first?.startIndex ?? text.length, `${recorder}\n`)]);
  },
  equals: (name, kind, literal) => `${kind === "plain" ? name : `repr(${name})`} == ${literal}`,
  branch(text, body, old, conditions) {
    const [now, before, indent] = [statementsOf(body), statementsOf(old), indentOf(body)];
    if (now.length === 0 || before.length === 0) return text;
    const branches = [`if ${conditions.join(" or ")}:`, deeper(now), "else:", deeper(before)].join(`\n${indent}`);
    return spliced(text, [{ start: now[0].startIndex, end: body.endIndex, text: branches }]);
  },
};
