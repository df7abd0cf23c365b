// Finds what is wrong with input that a schema refused, so that nobody is shown the validator's own report.

import type * as z from "zod";
import { type BadField, describeFault, type Fault } from "../core/faults.ts";
import { DURATION, TIME_OF_DAY } from "./time-formats.ts";

export const NOT_BLANK = /\S/;
export const FULL_PATH = /^(~$|~?\/)[^\0]*$/;

const PATTERNS = [
  [NOT_BLANK, "blank"],
  [FULL_PATH, "path"],
  [DURATION, "duration"],
  [TIME_OF_DAY, "time"],
] as const;
const MOST_NAMED = 10;

/** `input` is what was refused. */
export function badFields({ issues }: z.ZodError, input: unknown): BadField[] {
  return issues.slice(0, MOST_NAMED).map((issue) => {
    const value = issue.path.reduce<unknown>((inside, key) => Object(inside)[key], input);
    return { field: issue.path.join("."), ...(value === undefined ? { kind: "missing" } : faultOf(issue)) };
  });
}

function faultOf(issue: z.core.$ZodIssue): Fault {
  switch (issue.code) {
    case "too_big": {
      const limit = Number(issue.maximum);
      if (issue.origin === "string") return { kind: "longest", limit };
      return { kind: issue.origin === "array" ? "most" : issue.inclusive ? "highest" : "below", limit };
    }
    case "too_small": {
      const limit = Number(issue.minimum);
      if (issue.origin === "string") return { kind: "blank" };
      return { kind: issue.origin === "array" ? "least" : issue.inclusive ? "lowest" : "above", limit };
    }
    case "invalid_format": {
      const [, kind] = PATTERNS.find(([pattern]) => String(pattern) === issue.pattern) ?? [];
      return kind ? { kind } : { kind: "other", text: issue.message };
    }
    case "invalid_type":
      return issue.expected === "int"
        ? { kind: "whole" }
        : { kind: "other", text: `must be of type ${issue.expected}` };
    case "invalid_value":
      return { kind: "other", text: `must be ${issue.values.map((each) => JSON.stringify(each)).join(" or ")}` };
    case "unrecognized_keys":
      return { kind: "other", text: `has no field "${issue.keys.join('" or "')}"` };
    case "invalid_union":
      return { kind: "other", text: "is none of the choices" };
    default:
      return { kind: "other", text: issue.message };
  }
}

/** One sentence for each. `whole` is what to call the input itself, such as "The request". */
export function describeBadFields(fields: BadField[], whole: string): string {
  return fields.map((each) => `${each.field ? `"${each.field}"` : whole} ${describeFault(each)}.`).join(" ");
}
