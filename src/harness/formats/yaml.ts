// A member of a top-level map in a YAML file.

import {
  type Document,
  isMap,
  isScalar,
  type Pair,
  type ParsedNode,
  parseDocument,
  stringify,
  type YAMLMap,
} from "yaml";
import { append, cut, type Format, lineEndOf, valueAt } from "./format.ts";

function documentOf(text: string): Document.Parsed {
  const document = parseDocument(text);
  const [error] = document.errors;
  if (error) throw new Error(error.message.split("\n")[0]?.replace(/:$/, ""));
  return document;
}

function memberOf(map: unknown, name: string): Pair<ParsedNode, ParsedNode | null> | undefined {
  return isMap<ParsedNode, ParsedNode | null>(map)
    ? map.items.find(({ key }) => isScalar(key) && key.value === name)
    : undefined;
}

function indentAt(text: string, offset: number): string {
  return text.slice(text.lastIndexOf("\n", offset) + 1, offset);
}

export const yaml: Format = {
  seed: "",
  read: (text, at) => valueAt(documentOf(text).toJS(), at),
  insert(text, { at: [section = "", name = ""], value }) {
    const { contents } = documentOf(text);
    const put = (offset: number, added: string, was = ""): ReturnType<Format["insert"]> => ({
      text: text.slice(0, offset) + added + text.slice(offset + was.length),
      trace: { text: added, ...(was && { containers: [{ at: [section], was }] }) },
    });
    const lines = (member: object, indent: string): string =>
      `\n${stringify(member, { lineWidth: 0 }).trimEnd()}`.replaceAll("\n", lineEndOf(text) + indent);
    const inFlow = ({ range, items }: YAMLMap.Parsed, key: string, member: unknown): ReturnType<Format["insert"]> =>
      put(range[0] + 1, `${key}: ${JSON.stringify(member)}${items.length > 0 ? ", " : ""}`);

    const pair = memberOf(contents, section);
    if (!pair) {
      if (isMap(contents) && contents.flow) return inFlow(contents, section, { [name]: value });
      const block = stringify({ [section]: { [name]: value } }, { lineWidth: 0 });
      const atEnd = append(text, block);
      // A line after a block of text can become part of it, and one after `...` starts another document.
      const first = isMap(contents) && /[|>][+\-\d]*[ \t]*(#.*)?$|^\.\.\./m.test(text) ? contents.range[0] : null;
      return first === null ? atEnd : put(first, block.replaceAll("\n", lineEndOf(text)));
    }
    const map = pair.value;
    if (isMap(map) && map.flow) return inFlow(map, name, value);
    if (isScalar(map) && map.source) return put(map.range[0], `{${name}: ${JSON.stringify(value)}}`, map.source);
    const indent = isMap(map) ? indentAt(text, map.range[0]) : `${indentAt(text, pair.key.range[0])}  `;
    return put(pair.key.range[0] + text.slice(pair.key.range[0]).search(/\r?\n|$/), lines({ [name]: value }, indent));
  },
  remove(text, { at: [section = "", name = ""] }, trace) {
    // If we made the section and the user has added to it since, only our member goes.
    const was = trace.containers?.[0]?.was;
    const exact = was && trace.text ? text.replace(trace.text, was) : cut(text, trace);
    const others = (source: string): string[] =>
      Object.keys(Object(yaml.read(source, [section]))).filter((key) => key !== name);
    const isExact = exact !== null && exact !== text && parseDocument(exact).errors.length === 0;
    if (isExact && others(exact).join() === others(text).join()) return exact;

    const whole = memberOf(documentOf(text).contents, section);
    const pair = others(text).length === 0 ? whole : memberOf(whole?.value, name);
    if (!pair?.value || indentAt(text, pair.key.range[0]).trim() !== "")
      throw new Error(`Its "${section}.${name}" has a form that cannot be removed`);
    const rest = text.slice(pair.value.range[1]);
    const ended = text[pair.value.range[1] - 1] === "\n";
    return (
      text.slice(0, text.lastIndexOf("\n", pair.key.range[0]) + 1) + (ended ? rest : rest.replace(/^[ \t]*\r?\n/, ""))
    );
  },
};
