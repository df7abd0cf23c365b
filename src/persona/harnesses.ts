// The installed harnesses as a target: the persona goes into the block of instructions that each of them has.

import { updatePersonaText } from "../harness/installer.ts";
import { hasPersonaTextInstalled } from "../harness/persona-text.ts";
import { combineAnswers } from "./rules/apply.ts";
import { personaTextForHarness } from "./rules/texts.ts";
import { applied, failed, type Target, type TargetContext, waiting } from "./target.ts";

const personaTextFor = ({ config, persona }: TargetContext): string =>
  config.harnesses ? personaTextForHarness(persona) : "";

const edited = (path: string, why: string): string =>
  `${path} was left alone, since ${why}. Delete steadyhand's part of it, and apply again.`;
const elsewhere = (path: string): string =>
  `${path} was installed under other variables. Run \`steadyhand persona apply\` with those.`;

export const harnesses: Target = {
  name: "harnesses",
  // When it is turned off, one more apply takes the persona out again.
  isOn: ({ config, context }) => config.harnesses || hasPersonaTextInstalled(context.home),

  async differences(given) {
    const { changed, kept, unreached } = await updatePersonaText(given.context, personaTextFor(given), true);
    return [
      ...changed.map((path) => `${path} is not as the persona has it.`),
      ...kept.map(({ path, why }) => edited(path, why)),
      ...unreached.map(elsewhere),
    ];
  },

  async apply(round) {
    const { changed, kept, unreached } = await updatePersonaText(round.context, personaTextFor(round), false);
    return combineAnswers([
      ...changed.map((path) => applied(`Wrote ${path}.`)),
      ...kept.map(({ path, why }) => failed(edited(path, why))),
      ...unreached.map((path) => waiting(elsewhere(path))),
    ]);
  },
};
