// tips: what agents have learned about this repository.

import { currentContext } from "../../app/process/context.ts";
import { addTip, listTips, removeTip, type TipView } from "../../app/tips/tips.ts";
import { oneLine } from "../describe.ts";
import { columns, type Printing, print } from "../output.ts";
import { withStore } from "../with-store.ts";

export async function list(options: Printing): Promise<void> {
  const context = currentContext();
  print(options, await withStore(context, { create: false }, (store) => listTips(context, store)), describeTips);
}

export async function add(text: string, _: Printing, command: { optsWithGlobals(): Printing }): Promise<void> {
  const context = currentContext();
  const tip = await withStore(context, { create: true }, (store) => addTip(context, store, text));
  print(command.optsWithGlobals(), tip, () => `Added ${tip.id}: ${oneLine(tip.text)}`);
}

export async function remove(id: string, _: Printing, command: { optsWithGlobals(): Printing }): Promise<void> {
  const context = currentContext();
  const tip = await withStore(context, { create: false }, (store) => removeTip(context, store, id));
  print(command.optsWithGlobals(), tip, () => `Removed ${tip.id}: ${oneLine(tip.text)}`);
}

function describeTips(tips: TipView[]): string {
  if (tips.length === 0)
    return 'This repository has no tips yet. Owners add them, and so does `steadyhand tips add "…"`.';
  const table = (some: TipView[]): string =>
    columns(some.map(({ id, source, text }) => [id, source ? `${source.plan} ${source.goal}` : "you", oneLine(text)]));
  const spare = tips.filter(({ given }) => !given);
  const rest = spare.length > 0 ? `\n\nA prompt has no room for these, so no agent gets them:\n${table(spare)}` : "";
  return table(tips.filter(({ given }) => given)) + rest;
}
