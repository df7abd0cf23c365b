// The reference of the config files, from their JSON Schemas.

import { blocks, code, plain, table } from "./markdown.mjs";

const KINDS = {
  string: "text",
  integer: "whole number",
  number: "number",
  boolean: "`true` or `false`",
  null: "`null`",
};
const formsOf = (schema) => schema.anyOf ?? schema.oneOf;

function kindOf(schema) {
  if (formsOf(schema)) return [...new Set(formsOf(schema).map(kindOf))].join(", or ");
  if (schema.enum || "const" in schema) return (schema.enum ?? [schema.const]).map(code).join(", ");
  if (schema.type === "array") return `list of ${kindOf(schema.items)}`;
  if (schema.additionalProperties?.type) return `${kindOf(schema.additionalProperties)} by name`;
  return KINDS[schema.type] ?? "object";
}

/** The objects with keys of their own that a value can be or hold, each with the path that leads to it. */
function objectsIn(schema, path) {
  if (formsOf(schema)) return formsOf(schema).flatMap((form) => objectsIn(form, path));
  if (schema.items) return objectsIn(schema.items, `${path}[]`);
  if (schema.additionalProperties?.type) return objectsIn(schema.additionalProperties, `${path}.<name>`);
  return Object.keys(schema.properties ?? {}).length > 0 ? [{ path, schema }] : [];
}

function rowOf(key, schema, parent) {
  const [, meaning, stated] = /^(.*?)(?: Default: (\S+)\.)?$/s.exec(schema.description ?? "");
  const preset = stated ?? JSON.stringify(schema.default);
  const unset = parent.required?.includes(key) ? "required" : preset && preset !== "{}" ? code(preset) : "";
  return [code(key), kindOf(schema), unset, plain(meaning)];
}

const keysOf = (schema) => Object.entries(schema.properties).filter(([key]) => key !== "$schema");
const tableOf = (rows) => table(["Key", "Value", "Default", "Meaning"], rows);

function rowsBelow(schema, path) {
  return objectsIn(schema, path).flatMap((found) =>
    keysOf(found.schema).flatMap(([key, value]) => {
      const row = rowOf(key, value, found.schema).with(0, code(`${found.path}.${key}`));
      return [row, ...rowsBelow(value, `${found.path}.${key}`)];
    }),
  );
}

export function configReference(files) {
  const sections = new Map();
  const tops = files.map((file) => {
    const rows = keysOf(file).map(([key, value]) => {
      const row = rowOf(key, value, file);
      const below = rowsBelow(value, key);
      if (below.length === 0) return row;
      sections.set(key, [`### ${key}`, tableOf(below)]);
      return row.with(0, `[${code(key)}](#${key.toLowerCase()})`);
    });
    return [`## ${file.title}`, plain(file.description), tableOf(rows)];
  });
  return blocks(tops, "## Their parts", [...sections.values()]);
}
