// A plan or a goal can be named by an argument or by a flag.

import { Failure } from "../../core/errors.ts";

export function namedOnce(what: string, argument: string | undefined, flag: string | undefined): string | undefined {
  if (argument === undefined || flag === undefined || argument === flag) return argument ?? flag;
  throw new Failure("BAD_USAGE", `"${argument}" and --${what} "${flag}" name different ${what}s. Give one of them.`);
}
