// Small pieces of wording that the ledger, questions and reports share.

import type { Finding } from "./goal/tool-schemas.ts";
import type { AtLeast, ClaimedEvidence, Spent } from "./plan/state.ts";
import type { Evidence } from "./proof/state.ts";
import type { TestCounts, TestResult } from "./proof/test-results.ts";

export function shortCommit(commit: string): string {
  return commit.slice(0, 8);
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** A status or a step as it reads in a sentence: "needs you". */
export function withSpaces(status: string): string {
  return status.replace("_", " ");
}

/** One word for `sh`, whatever the text has. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** The same, with quotes only where they are needed. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : shellQuoted(text);
}

/** The command that brings a branch into a plan, as a code span. */
export function syncCommand(plan: string, branch: string): string {
  return code(`steadyhand sync ${plan} --from ${shellWord(branch)}`);
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n");
}

const NAMES_LISTED = 10;

/** "a, b and 12 others". `total` counts those that are not in `names` too. */
export function listOf(names: readonly string[], total: number = names.length): string {
  const listed = names.slice(0, NAMES_LISTED);
  return `${listed.map(code).join(", ")}${total > listed.length ? ` and ${count(total - listed.length, "other")}` : ""}`;
}

const TESTS_LISTED = 5;

export function listOfTests(names: readonly string[], total: number = names.length): string {
  return listOf(
    names.slice(0, TESTS_LISTED).map((name) => name.replace(/\s+/g, " ")),
    total,
  );
}

export function quote(text: string): string {
  return text.replace(/^/gm, "> ");
}

export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}

/** A Markdown code span, whatever backticks the text has. */
export function code(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `${fence}${text}${fence}`;
}

/** A Markdown code block that the text cannot close. */
export function block(text: string, language = ""): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** Keeps both ends of a text that is too long, since that is where a command and its result are. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  const head = Math.floor(most / 3);
  return `${text.slice(0, head)}\n[… ${text.length - most} characters left out …]\n${text.slice(head - most)}`;
}

/** Evidence as it is stored, or as a view has it. */
type Result = Omit<Evidence, "id" | "tests"> & { tests?: TestCounts | null };

export function describeResult(evidence: Result | ClaimedEvidence): string {
  if (evidence.outcome === "claimed") return "claimed, not run here";
  if (evidence.outcome === "timeout") return "timed out";
  if (evidence.outcome === "error") return "could not start";
  const tests = evidence.tests ? ` (${describeCounts(evidence.tests)})` : "";
  if (evidence.exitCode !== 0) return `failed with exit code ${evidence.exitCode}${tests}`;
  if (evidence.ranNoTests) return "ran no test, or stopped early";
  return `${evidence.flaky ? "passed on its second try" : "passed"}${tests}`;
}

/** "12 tests, 1 skipped". */
function describeCounts({ passed, failed, skipped }: TestCounts): string {
  const parts = [
    count(passed + failed + skipped, "test"),
    failed && `${failed} failed`,
    skipped && `${skipped} skipped`,
  ];
  return parts.filter(Boolean).join(", ");
}

export function describeEvidence(evidence: Result): string {
  return `${code(evidence.command)} ${describeResult(evidence)}`;
}

const FAILED_TESTS_SHOWN = 10;
const LONGEST_MESSAGE = 1000;

/** The first few, each with its message. */
export function describeFailedTests(failed: readonly TestResult[]): string {
  const shown = failed.slice(0, FAILED_TESTS_SHOWN).map(({ name, file, message = "" }) => {
    const which = `${listOfTests([name])}${file ? ` in ${code(file)}` : ""}`;
    return paragraphs(`${which} failed.`, message.trim() && block(clip(message, LONGEST_MESSAGE)));
  });
  const more = failed.length - shown.length;
  return bullets([...shown, ...(more > 0 ? [`${count(more, "more test")} failed.`] : [])]);
}

export function describeFinding({ text, path, line }: Finding): string {
  return path ? `${path}${line ? `:${line}` : ""}: ${text}` : text;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds} s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function thousands(n: number): string {
  return n.toLocaleString("en-US");
}

/** What goes before a sum that lacks some of its parts. */
export function atLeast(totals: Pick<Spent, "atLeast">, figure: AtLeast[number]): string {
  return totals.atLeast?.includes(figure) ? "at least " : "";
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}
