// The JSON Schemas that editors use to complete and check the config files.

import * as z from "zod";
import { homeSchema, repoSchema } from "./schema.ts";

/** Each schema by the name of its published file. */
export function jsonSchemas(): Record<"config.schema.json" | "steadyhand.schema.json", object> {
  return { "config.schema.json": jsonSchema(homeSchema), "steadyhand.schema.json": jsonSchema(repoSchema) };
}

function jsonSchema(schema: z.ZodType): object {
  // The last two keys keep VS Code from marking what the loader allows.
  return {
    ...z.toJSONSchema(schema, { io: "input", target: "draft-7" }),
    allowComments: true,
    allowTrailingCommas: true,
  };
}
