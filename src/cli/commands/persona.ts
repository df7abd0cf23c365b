// persona show, set, confirm and apply.

import { currentContext } from "../../app/process/context.ts";
import { Failure } from "../../core/errors.ts";
import { applyPersona, personaConfig, targetStatuses } from "../../persona/apply.ts";
import type { ApplyState, PersonaView, TargetStatus } from "../../persona/rules/apply.ts";
import { MEMBERS, type PersonaChanges, SETTABLE } from "../../persona/rules/persona.ts";
import { confirm as confirmPersona, noPersona, setPersona, viewPersona } from "../../persona/write.ts";
import { stripControl } from "../../system/text.ts";
import { EXIT_STOPPED_SHORT, interruptible } from "../interruptible.ts";
import { type Colors, columns, type Printing, print, progressStream } from "../output.ts";

interface Writing extends Printing {
  ifHash?: string;
}

type Flag =
  "name" | "language" | "address" | "user" | `user${"Vocative" | "Instrumental" | "Accusative" | "Dative"}` | "tone";

const COLORS = { applied: "green", in_place: "green", waiting: "yellow", outdated: "yellow", failed: "red" } as const;

function describePersona({ hash, persona }: PersonaView): string {
  if (!persona) return noPersona().message;
  return columns([
    ...MEMBERS.flatMap((member) => (persona[member] ? [[member, persona[member]]] : [])),
    ["hash", hash],
  ]);
}

function describeTargets(
  targets: { target: string; state: ApplyState | TargetStatus["state"]; reason: string | null }[],
  colors: Colors,
): string {
  return columns(
    targets.map(({ target, state, reason }) => [target, state, stripControl(reason ?? "")]),
    (cell, column) => (column === 1 ? colors[COLORS[cell.trim() as keyof typeof COLORS]](cell) : cell),
  );
}

export async function show(options: Printing): Promise<void> {
  const context = currentContext();
  const view = viewPersona(context.home);
  const targets = await targetStatuses(context, view.persona);
  const rows = targets.map(({ last, ...row }) =>
    last && last.reason !== row.reason
      ? { ...row, reason: `${row.reason} The last apply (${last.state}): ${last.reason}` }
      : row,
  );
  const next = targets.some(({ state }) => state === "outdated") ? "Next: steadyhand persona apply" : "";
  print(options, { ...view, targets }, (_, colors) =>
    [describePersona(view), describeTargets(rows, colors), next].join("\n\n"),
  );
}

/** The persona is written by now, so a config that cannot be read must not make the command fail. */
function othersFollow(home: string): boolean {
  try {
    const { harnesses, hermesSoul, hermesUser, t3 } = personaConfig(home);
    return harnesses || hermesSoul || hermesUser || t3;
  } catch {
    return true;
  }
}

export async function set(options: Writing & Partial<Record<Flag, string>>): Promise<void> {
  const { home } = currentContext();
  const flags = {
    ...options,
    user_vocative: options.userVocative,
    user_instrumental: options.userInstrumental,
    user_accusative: options.userAccusative,
    user_dative: options.userDative,
  };
  const named = SETTABLE.filter((member) => flags[member] !== undefined);
  if (named.length === 0)
    throw new Failure("BAD_USAGE", "Say what to change, as in `steadyhand persona set --name Ada` (see --help).");
  const changes: PersonaChanges = Object.fromEntries(named.map((member) => [member, flags[member] || null]));
  print(options, await setPersona(home, changes, options.ifHash), (view) => {
    const rest = othersFollow(home)
      ? " For the rest, run `steadyhand persona apply`; a running `serve` does that."
      : "";
    return `${describePersona(view)}\n\nOwners and chats have it from their next turn.${rest}`;
  });
}

export async function confirm(options: Writing): Promise<void> {
  print(options, await confirmPersona(currentContext().home, options.ifHash), describePersona);
}

export function apply(options: Printing & { wait: number }): Promise<void> {
  const waiting = (): void => void progressStream(options).write("Waiting for another apply to end.\n");
  return interruptible(async (stop) => {
    const result = await applyPersona(currentContext(), { waitSeconds: options.wait, stop, waiting });
    const { state, reason, targets } = result;
    const again = state === "waiting" ? "Run it again later; a running `serve` does that." : "";
    print(options, result, (_, colors) =>
      [describeTargets(targets, colors), [reason, again].filter(Boolean).join(" ")].filter(Boolean).join("\n\n"),
    );
    if (state === "failed") process.exitCode = 1;
    if (state === "waiting") process.exitCode = EXIT_STOPPED_SHORT;
  });
}
