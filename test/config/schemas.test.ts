import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { jsonSchemas } from "../../src/config/json-schema.ts";

test.each(Object.entries(jsonSchemas()))(
  "%s is what the loader enforces (`npm run schemas` writes it)",
  (name, schema) => {
    expect(JSON.parse(readFileSync(new URL(`../../schemas/${name}`, import.meta.url), "utf8"))).toEqual(schema);
  },
);
