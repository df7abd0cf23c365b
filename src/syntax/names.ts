// Tells which names a statement imports, declares and uses, in JavaScript, Python, Rust and Go.

import { descendants, fieldOf, namedChildren, type Syntax, unwrap } from "./source.ts";

export interface Import {
  /** `*` if the statement brings in every name of a module, or is there only for its effects. */
  name: string;
  /** A statement that imports this name alone. */
  statement: string;
}

const NAME = /^(?:identifier|type_identifier|package_identifier|shorthand_property_identifier(?:_pattern)?)$/;
const NAMED_DECLARATION =
  /^(?:(?:generator_)?function|(?:abstract_)?class|interface|type_alias|enum|macro)_(?:declaration|definition)$|^(?:function|const|static|struct|enum|type|trait|mod)_item$/;
const VARIABLES = /^(?:lexical|variable|var|const|type)_declaration$/;
export const FUNCTION =
  /^(?:arrow_function|lambda|func_literal|closure_expression|(?:generator_)?function(?:_\w+)?|method_(?:definition|declaration))$/;

/** Null if the statement is no import. */
export function importsOf(statement: Syntax): Import[] | null {
  const node = unwrap(statement);
  if (node.type === "use_declaration") return rustImports(fieldOf(node, "argument"), "");
  if (node.type === "import_declaration") return goImports(node);
  if (/^(?:future_)?import_(?:from_)?statement$/.test(node.type)) {
    return fieldOf(node, "source") ? moduleImports(node) : pythonImports(node);
  }
  return requiredNames(node);
}

function moduleImports(node: Syntax): Import[] {
  const source = JSON.stringify(fieldOf(node, "source")?.text.slice(1, -1));
  const keyword = node.children.some(({ type }) => type === "type") ? "import type" : "import";
  const clause = node.children.find(({ type }) => type === "import_clause");
  if (!clause) return [{ name: "*", statement: `import ${source};` }];
  return namedChildren(clause)
    .flatMap((part) => (part.type === "named_imports" ? namedChildren(part) : part))
    .map((part) => ({
      name: (namedChildren(part).at(-1) ?? part).text,
      statement: `${keyword} ${part.type === "import_specifier" ? `{ ${part.text} }` : part.text} from ${source};`,
    }));
}

function requiredNames(node: Syntax): Import[] | null {
  const [declarator, second] = VARIABLES.test(node.type) ? namedChildren(node) : [];
  const [target, value] = [fieldOf(declarator, "name"), fieldOf(declarator, "value")?.text.replaceAll("'", '"') ?? ""];
  if (!target || second || !/^require\("[^"]*"\)[\w.]*$/.test(value)) return null;
  const isList = target.type === "object_pattern";
  return (isList ? namedChildren(target) : [target]).map((part) => ({
    name: (fieldOf(part, "value") ?? part).text,
    statement: `const ${isList ? `{ ${part.text} }` : part.text} = ${value};`,
  }));
}

function pythonImports(node: Syntax): Import[] {
  const from = node.type === "import_statement" ? "" : `from ${fieldOf(node, "module_name")?.text ?? "__future__"} `;
  return node.children
    .filter(({ field, type }) => field === "name" || type === "wildcard_import")
    .map((part) => ({ name: (fieldOf(part, "alias") ?? part).text, statement: `${from}import ${part.text}` }));
}

function goImports(node: Syntax): Import[] {
  return descendants(node)
    .filter(({ type }) => type === "import_spec")
    .map((spec) => {
      const name = fieldOf(spec, "name")?.text ?? /([^/"]+)(?:\/v\d+)?"$/.exec(spec.text)?.[1] ?? "";
      return { name: /^[._]$/.test(name) ? "*" : name, statement: `import ${spec.text}` };
    });
}

function rustImports(node: Syntax | undefined, prefix: string): Import[] {
  if (!node) return [];
  if (node.type === "use_list") return namedChildren(node).flatMap((part) => rustImports(part, prefix));
  if (node.type === "scoped_use_list")
    return rustImports(fieldOf(node, "list"), `${prefix}${fieldOf(node, "path")?.text ?? ""}::`);
  const path = (prefix + node.text).replace(/::self$/, "");
  return [{ name: /(?:\w+|\*)$/.exec(path)?.[0] ?? "*", statement: `use ${path};` }];
}

/** Empty if the statement is no declaration. Methods that stand apart from their type count as declaring that type. */
export function declaredNames(statement: Syntax): string[] {
  const node = unwrap(statement);
  if (NAMED_DECLARATION.test(node.type)) return [fieldOf(node, "name")?.text ?? ""];
  if (node.type === "impl_item") return namesIn(fieldOf(node, "type")).slice(0, 1);
  if (node.type === "method_declaration") return namesIn(fieldOf(namedChildren(fieldOf(node, "receiver"))[0], "type"));
  if (node.type === "let_declaration") return namesIn(fieldOf(node, "pattern"));
  if (node.type === "short_var_declaration" || node.type === "assignment") {
    const target = fieldOf(node, "left");
    return /attribute|subscript/.test(target?.type ?? "") ? [] : namesIn(target);
  }
  if (!VARIABLES.test(node.type)) return [];
  return namedChildren(node)
    .flatMap((part) => (part.type === "var_spec_list" ? part.children : part))
    .flatMap((part) => part.children.filter(({ field }) => field === "name").flatMap(namesIn));
}

/** Every name of a variable, function or type in the node. Those of members are left out. */
export function namesIn(node: Syntax | undefined): string[] {
  return (node ? descendants(node) : []).filter(isName).map(({ text }) => text);
}

export function isName({ type, field, parent }: Syntax): boolean {
  return NAME.test(type) && field !== "attribute" && !(field === "name" && parent?.type === "keyword_argument");
}

/** The names that code takes from around it, or declares there. Parameters count, since pytest fills them by name. */
export function outerNames(node: Syntax): Set<string> {
  const isFunction = (inner: Syntax): boolean => inner.field === "body" && FUNCTION.test(inner.parent?.type ?? "");
  const nodes = descendants(node, (inner) => inner !== node && isFunction(inner));
  const names = new Set(nodes.filter(isName).map(({ text }) => text));
  for (const body of nodes.flatMap(({ children }) => children.filter(isFunction)))
    for (const name of outerNames(body)) names.add(name);
  if (isFunction(node)) for (const name of nodes.flatMap(declaredNames)) names.delete(name);
  return names;
}

/** What a call or a macro calls, such as `it.skip` or `assert_eq`. Empty for any other node. */
export function calleeOf(node: Syntax): string {
  if (node.type === "macro_invocation") return fieldOf(node, "macro")?.text ?? "";
  return /^call(?:_expression)?$/.test(node.type) ? (fieldOf(node, "function")?.text ?? "") : "";
}
