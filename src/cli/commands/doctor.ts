// doctor: each check's result, with its fix.

import { currentContext } from "../../app/process/context.ts";
import { type Result, runDoctorChecks } from "../../harness/doctor/doctor.ts";
import { stripControl } from "../../system/text.ts";
import { type Colors, type Printing, print } from "../output.ts";

const MARKS = { ok: ["green", "✓"], fixed: ["green", "✓"], warning: ["yellow", "!"], failure: ["red", "✗"] } as const;
const INDENT = " ".repeat(14);

export async function doctor(options: Printing & { fix?: boolean }): Promise<void> {
  const findings = await runDoctorChecks(currentContext(), options.fix === true);
  const ok = findings.every(({ status }) => status !== "failure");
  print(options, { ok, findings }, (_, colors) => findings.map((finding) => describe(finding, colors)).join("\n"));
  if (!ok) process.exitCode = 1;
}

function describe({ check, status, message, fix }: Result, colors: Colors): string {
  const [color, mark] = MARKS[status];
  const text = stripControl(`${status === "fixed" ? "Fixed: " : ""}${message}${fix ? `\nFix: ${fix}` : ""}`);
  return `${colors[color](mark)} ${check.padEnd(12)}${text.replaceAll("\n", `\n${INDENT}`)}`;
}
