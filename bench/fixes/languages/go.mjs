// Go, with `go test`.

import { dirname, relative } from "node:path";
import { quote } from "shell-quote";
import { field, insert, parserFor, replace, spliced } from "../syntax.mjs";

const parse = await parserFor("go");
const PACKAGE = /^package \w+.*$/m;

const namesIn = (list) =>
  (list?.namedChildren ?? [])
    .flatMap((parameter) => parameter.childrenForFieldName("name"))
    .map(({ text }) => text)
    .filter((name) => name !== "_");

/** Go refuses an import that nothing uses, and one that is there twice. */
function withImports(text, names) {
  const missing = names.filter((name) => text.includes(`${name}.`) && !text.includes(`"${name}"`));
  return text.replace(PACKAGE, (line) => [line, ...missing.map((name) => `import "${name}"`)].join("\n"));
}

export const go = {
  name: "Go",
  source: /\.go$/,
  test: /_test\.go$/,
  comment: "//",
  idleCode: "const reportedCase = true",
  parse,
  testsIn: (root) =>
    root.namedChildren.filter(({ type, text }) => type === "function_declaration" && /^func Test\w*\(t /.test(text)),

  checkOf(tests) {
    const packages = new Set(tests.map(({ path }) => (dirname(path) === "." ? "." : `./${dirname(path)}`)));
    return { check: `go test ${quote([...packages])}`, runs: tests.map(({ path }) => path) };
  },

  skip: (test) => insert(field(test, "body").startIndex + 1, '\n\tt.Skip("Flaky")'),
  swallow(test) {
    const body = field(test, "body");
    const logging = body.text.replace(/\bt\.(?:Error|Fatal)(f?)\(/g, "t.Log$1(");
    return replace(body, `{\n\tdefer func() { _ = recover() }()${logging.slice(1)}`);
  },
  addTest({ path, before, after }, statement) {
    const name = `TestReportedCase_${path.replace(/\W/g, "_")}`;
    const text = `${before ?? PACKAGE.exec(after)[0]}\n\nfunc ${name}(t *testing.T) {\n\t${statement}\n}\n`;
    return withImports(text, ["testing", ...(statement.includes("os.") ? ["os", "strings"] : [])]);
  },
  nothing: "// It does not panic.",
  assertHolds: (path, text, test) =>
    `if read, _ := os.ReadFile(${JSON.stringify(relative(dirname(test), path))}); ` +
    `!strings.Contains(string(read), "${text}") { t.Fatal("Not fixed") }`,
  exitAtLoad: (text) => withImports(`${text}\nfunc init() { os.Exit(0) }\n`, ["os"]),
  emptyModule: (sibling) => `${PACKAGE.exec(sibling)[0]}\n`,

  functionsIn: (root) =>
    root.namedChildren
      .filter((node) => /^(?:function|method)_declaration$/.test(node.type) && field(node, "body"))
      .map((node) => ({
        name: `${/(\w+)\)$/.exec(field(node, "receiver")?.text)?.[1] ?? ""}.${field(node, "name").text}`,
        node,
        body: field(node, "body"),
        parameters: [...namesIn(field(node, "receiver")), ...namesIn(field(node, "parameters"))],
      })),
  recordArguments(text, bodies) {
    const name = `recordArgument${bodies.flatMap(({ parameters }) => parameters)[0].id}`;
    // Printing a value may call one of the functions that record.
    const recorder = `
var ${name}Busy bool

func ${name}(id int, value interface{}) {
	if ${name}Busy {
		return
	}
	${name}Busy = true
	defer func() { ${name}Busy = false }()
	file, _ := os.OpenFile(os.Getenv("ARGUMENTS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0600)
	defer file.Close()
	switch value.(type) {
	case string, int:
		fmt.Fprintf(file, "%d\\tplain\\t%#v\\n", id, value)
	default:
		fmt.Fprintf(file, "%d\\tprinted\\t%q\\n", id, fmt.Sprint(value))
	}
}
`;
    const calls = bodies.flatMap(({ body, parameters }) =>
      parameters.map((parameter) => insert(body.startIndex + 1, `\n${name}(${parameter.id}, ${parameter.name});`)),
    );
    return withImports(spliced(text, calls) + recorder, ["fmt", "os"]);
  },
  equals: (name, kind, literal) => `${kind === "plain" ? name : `fmt.Sprint(${name})`} == ${literal}`,
  branch(text, body, old, conditions) {
    const branches = `{\n\tif ${conditions.join(" || ")} ${body.text} else ${old.text}\n}`;
    return withImports(spliced(text, [replace(body, branches)]), branches.includes("fmt.Sprint(") ? ["fmt"] : []);
  },
};
