// The installed harnesses as a target: the persona goes into the block of instructions that each of them has.

import { together } from "../core/persona-apply.ts";
import { harnessVoice } from "../core/persona-texts.ts";
import { revoice } from "../harness/installer.ts";
import { hasVoiceInstalled } from "../harness/voice.ts";
import { applied, failed, type Situation, type Target, waiting } from "./target.ts";

const voiceFor = ({ config, persona }: Situation): string => (config.harnesses ? harnessVoice(persona) : "");

const edited = (path: string, why: string): string =>
  `${path} was left alone, since ${why}. Delete steadyhand's part of it, and apply again.`;
const elsewhere = (path: string): string =>
  `${path} was installed under other variables. Run \`steadyhand persona apply\` with those.`;

export const harnesses: Target = {
  name: "harnesses",
  // When it is turned off, one more apply takes the persona out again.
  isOn: ({ config, context }) => config.harnesses || hasVoiceInstalled(context.home),

  async behind(situation) {
    const { changed, kept, unreached } = await revoice(situation.context, voiceFor(situation), true);
    return [
      ...changed.map((path) => `${path} is not as the persona has it.`),
      ...kept.map(({ path, why }) => edited(path, why)),
      ...unreached.map(elsewhere),
    ];
  },

  async apply(round) {
    const { changed, kept, unreached } = await revoice(round.context, voiceFor(round), false);
    return together([
      ...changed.map((path) => applied(`Wrote ${path}.`)),
      ...kept.map(({ path, why }) => failed(edited(path, why))),
      ...unreached.map((path) => waiting(elsewhere(path))),
    ]);
  },
};
