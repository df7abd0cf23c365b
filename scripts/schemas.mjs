// Writes the config files' JSON Schemas into schemas/. A test fails while they are out of date.

import { mkdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { bundling } from "./build.mjs";

const { outputFiles } = await build({
  ...bundling,
  banner: {},
  entryPoints: ["src/config/json-schema.ts"],
  write: false,
});
const { jsonSchemas } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
mkdirSync("schemas", { recursive: true });
for (const [name, schema] of Object.entries(jsonSchemas()))
  writeFileSync(`schemas/${name}`, `${JSON.stringify(schema, null, 2)}\n`);
