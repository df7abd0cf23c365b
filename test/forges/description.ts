// GitHub's OpenAPI description and its GraphQL schema, to which each request and its answer are held.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";

const FILE = join(import.meta.dirname, "openapi/node_modules/@octokit/openapi/generated/api.github.com.json");
/** OpenAPI lets a schema be nullable with no type, or with a list of values that lacks null. JSON Schema does not. */
const description = JSON.parse(readFileSync(FILE, "utf8"), (_, value) => {
  if (value?.nullable !== true) return value;
  const { nullable: _nullable, ...schema } = value;
  return { anyOf: [schema, { type: "null" }], isNullable: true };
});
const ajv = addFormats(new Ajv({ strict: false, logger: false, validateSchema: false, code: { optimize: false } }));
ajv.addSchema({ components: { schemas: description.components.schemas } }, "github");

const resolved = (node) =>
  node?.$ref
    ? resolved(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((part, key) => part[key], description),
      )
    : node;

const validators = new Map();
function faultsIn(schema, value) {
  if (!validators.has(schema)) {
    validators.set(
      schema,
      ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/components', '"github#/components'))),
    );
  }
  const validate = validators.get(schema);
  return validate(value) ? [] : [ajv.errorsText(validate.errors)];
}

/** Where two templates fit a path, the one with more fixed words is meant. */
const TEMPLATES = Object.keys(description.paths)
  .map((template) => ({
    template,
    pattern: new RegExp(`^${template.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)").replace(/\{[^}]*\}/g, "[^/]+")}$`),
  }))
  .sort((a, b) => a.template.split("{").length - b.template.split("{").length);

export function operationOf(method, path) {
  const found = TEMPLATES.find(
    ({ template, pattern }) => pattern.test(path) && description.paths[template][method.toLowerCase()],
  );
  if (!found) return null;
  const { template, pattern } = found;
  return {
    route: `${method} ${template}`,
    params: pattern.exec(path).groups ?? {},
    ...description.paths[template][method.toLowerCase()],
  };
}

/** Stricter than GitHub, which ignores a parameter or a field that it does not know. */
export function faultsOfRequest({ parameters = [], params, requestBody }, query, body) {
  const known = new Map(parameters.map(resolved).map(({ name, schema }) => [name, schema]));
  const ofValues = Object.entries({ ...params, ...query }).flatMap(([name, value]) => {
    const schema = known.get(name);
    return schema ? faultsIn(schema, schema.type === "integer" ? Number(value) : value) : `${name} is no parameter`;
  });
  const schema = requestBody?.content["application/json"].schema;
  if (!schema) return [...ofValues, ...(body === undefined ? [] : ["it takes no body"])];
  const unknown = Object.keys(body ?? {}).filter((name) => !resolved(schema).properties[name]);
  return [...ofValues, ...faultsIn(schema, body), ...unknown.map((name) => `${name} is no field`)];
}

/** `value`, with something that fits in each field that the answer must have and that the stand-in does not keep. */
export function answerFor({ responses }, status, value) {
  if (!responses[status]) return { body: value, faults: [`it is never answered with ${status}`] };
  const schema = resolved(responses[status]).content?.["application/json"]?.schema;
  const body = schema && filled(schema, value);
  return { body, faults: schema ? faultsIn(schema, body) : [] };
}

let graphqlSchema = null;

/** Runs a GraphQL request on `root`, by GitHub's schema. What does not fit that is among the answer's `errors`. */
export function answerToQuery({ query, variables }, root) {
  const require = createRequire(join(import.meta.dirname, "openapi/package.json"));
  const { buildClientSchema, graphqlSync } = require("graphql");
  const file = join(import.meta.dirname, "openapi/node_modules/@octokit/graphql-schema/schema.json");
  graphqlSchema ??= buildClientSchema(JSON.parse(readFileSync(file, "utf8")), { assumeValid: true });
  return graphqlSync({ schema: graphqlSchema, source: query, variableValues: variables, rootValue: root });
}

const FORMATS = { uri: "https://example.invalid/", "date-time": "2020-01-01T00:00:00Z", email: "a@example.invalid" };

function filled(given, value) {
  const schema = resolved(given);
  if (schema.isNullable) return value === undefined || value === null ? null : filled(schema.anyOf[0], value);
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) {
    const tries = choices.map((choice) => filled(choice, value));
    const hasFields = (choice) => Object.keys(value ?? {}).every((name) => resolved(choice).properties?.[name]);
    const fits = (index) => faultsIn(choices[index], tries[index]).length === 0;
    return tries.find((_, index) => hasFields(choices[index]) && fits(index)) ?? tries.find((_, index) => fits(index));
  }
  if (schema.allOf) return Object.assign({}, ...schema.allOf.map((part) => filled(part, value)));
  if (schema.type === "array") return (value ?? []).map((item) => filled(schema.items, item));
  if (schema.properties && typeof (value ?? {}) === "object") {
    const names = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
    return Object.fromEntries([...names].map((name) => [name, filled(schema.properties[name] ?? {}, value?.[name])]));
  }
  const blank = { string: FORMATS[schema.format] ?? "", integer: 0, number: 0, boolean: false, object: {} }[
    schema.type
  ];
  return value !== undefined ? value : (schema.enum?.[0] ?? blank ?? null);
}
