// The part of config.json that says where notifications go.

import type * as z from "zod";
import { object } from "./values.ts";

export const notify = object({});

export type NotifyConfig = z.infer<typeof notify>;
