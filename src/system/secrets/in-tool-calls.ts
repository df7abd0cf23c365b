// Keeps secrets out of what an agent's tool call stores, without changing what the call means.

import { Failure } from "../../core/errors.ts";
import { stripControl } from "../text.ts";
import { maskFound } from "./masking.ts";
import type { Search } from "./search.ts";

/** Members that are compared with fixed words, or with paths that git gave us. */
const KEPT = new Set(["tool", "status", "verdict", "ruling", "acceptedChanges"]);
const CHECKS = new Set(["check", "checks"]);

/**
 * Gives the arguments of a call with their prose masked. A check or a path is never rewritten: where one cannot be
 * stored as it is, this throws BAD_CALL, with a message that holds no secret. `args` need not be valid.
 */
export function maskOrRefuseCall<T>(args: T, secrets: Search): T {
  const problems: string[] = [];
  const screenText = (text: string, member: string, place: string): string => {
    if (KEPT.has(member)) return text;
    const masked = maskFound(text, secrets);
    if (!CHECKS.has(member) && member !== "path") return masked;
    const problem = problemWith(text.trim(), member, secrets);
    if (problem) problems.push(`- ${place}, \`${masked}\`, ${problem}`);
    return text;
  };
  const screen = (value: unknown, member: string, place: string): unknown => {
    if (typeof value === "string") return screenText(value, member, place);
    if (Array.isArray(value)) return value.map((item, index) => screen(item, member, `${place}[${index}]`));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, screen(item, key, place ? `${place}.${key}` : key)]),
    );
  };
  const screened = screen(args, "", "") as T;
  if (problems.length === 0) return screened;
  // Masked once more, since the names of members are the agent's too.
  const message = maskFound(`Nothing was recorded. Mend this and call again:\n${problems.join("\n")}`, secrets);
  throw new Failure("BAD_CALL", message);
}

function problemWith(text: string, member: string, secrets: Search): string | null {
  const isCheck = CHECKS.has(member);
  const shown = stripControl(text);
  if (secrets(text).length > 0 || secrets(shown).length > 0) {
    return isCheck
      ? 'holds a secret. A check is stored and shown, so use the variable that holds the value, as in "$API_KEY", or read it from its file.'
      : "holds a secret. Leave the path out.";
  }
  // The user would accept one command, and another would run.
  if (isCheck && shown !== text)
    return "holds a control character, which a terminal would hide. Write it as an escape, as in printf '\\033'.";
  return null;
}
