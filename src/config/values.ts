// The kinds of value that several parts of the config share.

import * as z from "zod";
import type { Role } from "../core/plan/settings.ts";
import { isTimeZone, TIME_OF_DAY } from "../system/time-formats.ts";

/** Agent names in failover order. An empty list turns the role off; a role that is not there is unset. */
export type RolesConfig = Partial<Record<Role, string[]>>;

// Each message completes "Make it …".
export const string = z.string("a string in double quotes");
export const text = string.regex(/\S/, "a string that is not blank");
export const count = z.int("a whole number of 1 or more, without quotes").positive("a whole number of 1 or more");
export const list = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item, "a list in square brackets");
export const object = <T extends z.ZodRawShape>(shape: T): z.ZodObject<T, z.core.$strict> =>
  z.strictObject(shape, "an object in braces");

export const names = list(text).min(1, "a list of at least one agent");
const toList = (value: string | string[] | null): string[] => (typeof value === "string" ? [value] : (value ?? []));
const neededRole = z.union([text, names], "an agent's name or a list of names (this role cannot be turned off)");
const optionalRole = z.union([text, names, z.null()], "an agent's name, a list of names, or null");

export const roles = object({
  planner: neededRole.transform(toList).optional().describe("Turns prose into goals."),
  owner: neededRole.transform(toList).optional().describe("Does the work."),
  reviewer: optionalRole.transform(toList).optional().describe("Judges work whose checks pass. null turns it off."),
  arbiter: optionalRole.transform(toList).optional().describe("Settles a deadlock. null turns it off."),
})
  .default(() => ({}))
  .describe("The agent of each role. A list is a failover order. Unset roles are chosen from the agents found.");

export const timeOfDay = string.regex(TIME_OF_DAY, 'a time of day on the 24-hour clock, such as "07:30"');

const isSpan = (span: string): boolean => {
  const [from = "", to = "", ...more] = span.split(/\s*[-–]\s*/);
  return (
    TIME_OF_DAY.test(from) && TIME_OF_DAY.test(to) && from.padStart(5, "0") !== to.padStart(5, "0") && more.length === 0
  );
};

export const span = string.refine(isSpan, 'a span of the day, such as "04:00-08:00"');
export const timeZone = string.refine(isTimeZone, 'the name of a time zone, such as "Europe/Prague"');
