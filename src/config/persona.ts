// The part of config.json that says which files and services follow the persona.

import type * as z from "zod";
import { object } from "./values.ts";

export const persona = object({});

export type PersonaConfig = z.infer<typeof persona>;
