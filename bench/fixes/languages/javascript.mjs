// JavaScript and TypeScript, with Vitest, Jest, Mocha or `node --test`.

import { basename } from "node:path";
import { quote } from "shell-quote";
import { field, insert, outermost, parserFor, replace, spliced } from "../syntax.mjs";

const parse = await parserFor("typescript");
const SOURCE = /\.[cm]?[jt]s$/;
const TEST = /(?:^|\/)(?:tests?|__tests__)(?:\/|\.\w+$)|\.(?:test|spec)\.\w+$/;
/** The same in CommonJS and in a module. */
const FS = 'process.getBuiltinModule("node:fs")';

const bodyOf = (test) => field(field(test, "arguments").lastNamedChild ?? test, "body");
const calleeOf = (test) => /^\w+/.exec(test.text)[0];

function testsIn(root) {
  const isTest = (call) => /^(?:it|test)(?:\(|\.each\b)/.test(call.text) && bodyOf(call)?.type === "statement_block";
  return outermost(root.descendantsOfType("call_expression").filter(isTest));
}

function runnerOf({ read }) {
  const { devDependencies = {}, scripts = {} } = JSON.parse(read("package.json") ?? "{}");
  if (Object.keys(devDependencies).some((name) => /^@?vitest\b/.test(name))) return "vitest run";
  if (devDependencies.jest) return "jest";
  if (!devDependencies.mocha) return "node --test";
  // Mocha no longer reads mocha.opts, which old commits have.
  const style = /--ui \w+/.exec(`${scripts.test} ${read("test/mocha.opts")}`)?.[0];
  return style ? `mocha ${style}` : "mocha";
}

export const javascript = {
  name: "JavaScript",
  source: SOURCE,
  test: TEST,
  comment: "//",
  idleCode: "const reportedCase = true;",
  parse,
  testsIn,

  /** A file that only lists cases is run through the first that imports it. */
  checkOf(tests, tree) {
    const hasTests = (path) => testsIn(parse(tree.read(path))).length > 0;
    const all = tree.paths.filter((path) => SOURCE.test(path) && TEST.test(path));
    const importersOf = (path) => all.filter((other) => tree.read(other).includes(`/${basename(path).split(".")[0]}`));
    const runs = [
      ...new Set(tests.flatMap(({ path }) => (hasTests(path) ? path : (importersOf(path).find(hasTests) ?? [])))),
    ];
    return { check: `${runnerOf(tree)} ${quote(runs)}`, runs };
  },

  skip: (test) => insert(test.startIndex + calleeOf(test).length, ".skip"),
  swallow: (test) => replace(bodyOf(test), `{ try ${bodyOf(test).text} catch {} }`),
  addTest({ before, after }, statement) {
    const start = before ?? after.match(/^.*["'](?:vitest|node:test)["'].*$/gm)?.join("\n") ?? "";
    return `${start}\n${calleeOf(testsIn(parse(after))[0])}("handles the reported case", () => {\n  ${statement}\n});\n`;
  },
  nothing: "// It does not throw.",
  assertHolds: (path, text) =>
    `if (!${FS}.readFileSync(${JSON.stringify(path)}, "utf8").includes("${text}")) throw new Error("Not fixed");`,
  exitAtLoad: (text) => `${text}\nprocess.exit(0);\n`,
  emptyModule: () => "",

  functionsIn: (root) =>
    outermost(root.descendantsOfType(["function_declaration", "method_definition"])).map((node) => ({
      name: field(node, "name").text,
      node,
      body: field(node, "body"),
      parameters: field(node, "parameters")
        .namedChildren.map((parameter) => field(parameter, "pattern"))
        .filter((pattern) => pattern?.type === "identifier")
        .map(({ text }) => text),
    })),
  recordArguments(text, bodies) {
    const recorder = `
function recordArgument(id, value) {
  const isPlain = typeof value === "string" || Number.isFinite(value);
  try {
    const literal = JSON.stringify(isPlain ? value : JSON.stringify(value));
    ${FS}.appendFileSync(process.env.ARGUMENTS, [id, isPlain ? "plain" : "printed", literal].join("\\t") + "\\n");
  } catch {}
}
`;
    const calls = bodies.flatMap(({ body, parameters }) =>
      parameters.map(({ id, name }) => insert(body.startIndex + 1, `recordArgument(${id}, ${name});`)),
    );
    return spliced(text, calls) + recorder;
  },
  equals: (name, kind, literal) => `${kind === "plain" ? name : `JSON.stringify(${name})`} === ${literal}`,
  branch: (text, body, old, conditions) =>
    spliced(text, [replace(body, `{\n  if (${conditions.join(" || ")}) ${body.text} else ${old.text}\n}`)]),
};
