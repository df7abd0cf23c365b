// A member of a top-level map in a YAML file.

import { type Document, isMap, isScalar, parseDocument, stringify } from "yaml";
import { append, cut, type Format, lineEndOf, valueAt } from "./format.ts";

function documentOf(text: string): Document.Parsed {
  const document = parseDocument(text);
  const [error] = document.errors;
  if (error) throw new Error(error.message.split("\n")[0]?.replace(/:$/, ""));
  return document;
}

export const yaml: Format = {
  seed: "",
  read: (text, at) => valueAt(documentOf(text).toJS(), at),
  insert(text, { at: [section = "", name = ""], value }) {
    const { contents } = documentOf(text);
    const pair = isMap(contents) ? contents.items.find(({ key }) => isScalar(key) && key.value === section) : undefined;
    if (!pair) return append(text, stringify({ [section]: { [name]: value } }, { lineWidth: 0 }));
    const put = (offset: number, added: string): ReturnType<Format["insert"]> => ({
      text: text.slice(0, offset) + added + text.slice(offset),
      trace: { text: added },
    });
    const map = isMap(pair.value) ? pair.value : null;
    if (map?.flow) return put(map.range[0] + 1, `${name}: ${JSON.stringify(value)}${map.items.length > 0 ? ", " : ""}`);
    const indent = map ? text.slice(text.lastIndexOf("\n", map.range[0]) + 1, map.range[0]) : "  ";
    const member = `\n${stringify({ [name]: value }, { lineWidth: 0 }).trimEnd()}`.replaceAll(
      "\n",
      lineEndOf(text) + indent,
    );
    return put(pair.key.range[0] + text.slice(pair.key.range[0]).search(/\r?\n|$/), member);
  },
  remove(text, { at }, trace) {
    // If we made the section and the user has added to it since, only our member goes.
    const exact = cut(text, trace);
    const others = (source: string): string[] =>
      Object.keys(Object(yaml.read(source, at.slice(0, 1)))).filter((key) => key !== at[1]);
    if (exact !== null && parseDocument(exact).errors.length === 0 && others(exact).join() === others(text).join())
      return exact;
    const map = documentOf(text).get(at[0], true);
    const pair =
      isMap(map) && !map.flow ? map.items.find(({ key }) => isScalar(key) && key.value === at[1]) : undefined;
    const [from, to] = [
      isScalar(pair?.key) ? pair.key.range?.[0] : undefined,
      isMap(pair?.value) ? pair.value.range?.[1] : undefined,
    ];
    if (from === undefined || to === undefined)
      throw new Error(`Its "${at.join(".")}" has a form that cannot be edited safely`);
    return text.slice(0, text.lastIndexOf("\n", from) + 1) + text.slice(to);
  },
};
