// Every text that is derived from a persona. The same persona always gives the same bytes.

import { Failure } from "../../core/errors.ts";
import { environmentLine } from "../../service/rules/unit-syntax.ts";
import type { Language, Persona } from "./persona.ts";

interface Phrases {
  name(name: string): string;
  language: string;
  user(persona: Persona): string;
  formal: string;
  informal: string;
  tone(tone: string): string;
  scope: string;
}

const PHRASES: Record<Language, Phrases> = {
  en: {
    name: (name) => `Your name is ${name}.`,
    language: "Speak English with the user.",
    user: ({ user }) => `The user's name is ${user}.`,
    formal: "Address the user formally.",
    informal: "Address the user informally.",
    tone: (tone) => `Your tone: ${tone}`,
    scope: "This is only how you speak. Code, commits and files follow the conventions of their project.",
  },
  cs: {
    name: (name) => `Jmenuješ se ${name}.`,
    language: "Mluv česky.",
    user({ user, user_vocative, user_instrumental, user_accusative, user_dative }) {
      const cases = [
        `1. pád: ${user}`,
        user_dative && `3. pád: ${user_dative}`,
        user_accusative && `4. pád: ${user_accusative}`,
      ];
      const preposition = /^[sšzž]/i.test(String(user_instrumental)) ? "se" : "s";
      return `Mluvíš ${preposition} ${user_instrumental} (${cases.filter(Boolean).join(", ")}). Používej oslovení „${user_vocative}“.`;
    },
    formal: "Vykej.",
    informal: "Tykej.",
    tone: (tone) => `Tvůj tón: ${tone}`,
    scope: "Týká se to jen toho, jak mluvíš. Kód, commity a soubory se řídí zvyklostmi svého projektu.",
  },
  zh: {
    name: (name) => `你的名字是${name}。`,
    language: "请用中文与用户交流。",
    user: ({ user }) => `用户的名字是${user}。`,
    formal: "用“您”称呼用户。",
    informal: "用“你”称呼用户。",
    tone: (tone) => `你的语气：${tone}`,
    scope: "这只关乎你说话的方式。代码、提交和文件仍遵循所在项目的惯例。",
  },
};

/** With no language chosen it is in English, and leaves the language to the conversation. */
export function personaText(persona: Persona): string {
  const { name, language, user, address, tone } = persona;
  const say = PHRASES[language ?? "en"];
  const lines = [
    say.name(name),
    language && say.language,
    user && say.user(persona),
    address && say[address],
    tone && say.tone(tone),
    say.scope,
  ];
  return lines.filter(Boolean).join("\n");
}

/**
 * What opens a turn of an owner or a chat, or null. It is in every turn, since a system prompt is fixed when its
 * conversation starts. `hadOne` says that an earlier turn of this conversation had a persona.
 */
export function personaTextForTurn(persona: Persona | null, hadOne: boolean): string | null {
  if (persona) {
    return `<persona>\nThis replaces any persona that you were given before.\n${personaText(persona)}\n</persona>`;
  }
  return hadOne ? "<persona>\nThe persona that you were given no longer applies.\n</persona>" : null;
}

/** An agent knows such a command, as `/compact`, only at the very start of a prompt. */
export function isSlashCommand(text: string): boolean {
  return /^\/[\w:-]+(\s|$)/.test(text);
}

export const PERSONA_MARK = "<!-- steadyhand:persona -->";

/** What is added to our block in a harness. Every session of that harness reads it, so it says whom it is not for. */
export function personaTextForHarness(persona: Persona): string {
  const unless = "Unless you are a planner, reviewer or arbiter for steadyhand:";
  return `\n${PERSONA_MARK}\n\n${unless}\n\n${personaText(persona)}\n`;
}

export function soulOf(persona: Persona): string {
  return `# ${persona.name}\n\n${personaText(persona)}\n`;
}

/** T3 Code counts UTF-16 units, and refuses every command of an assistant whose user's name is not like this. */
const isNameForT3 = (name: string): boolean => name.length <= 64 && !/[\p{Cf}\p{Co}]/u.test(name);

/**
 * The variables by which `t3` shows for whom the assistant acts. It refuses a sender without a name and a name without
 * a sender, and "buddy" is its one sender that has a user. Throws BAD_PERSONA for a member that is missing or unusable.
 */
function actingVariables({ language, user, user_accusative }: Persona): [name: string, value: string][] {
  if (!user) return [];
  const refusal = (member: string, why: string): Failure =>
    new Failure("BAD_PERSONA", `"${member}" ${why}`, { details: { member } });
  if (language === "cs" && !user_accusative) {
    const fix = "Give it as in `steadyhand persona set --user-accusative Janu`.";
    throw refusal("user_accusative", `is missing. T3 Code shows that case of your name after „za“. ${fix}`);
  }
  for (const [member, name] of Object.entries({ user, user_accusative })) {
    if (name && !isNameForT3(name))
      throw refusal(member, "is too long for T3 Code, or has an invisible or private-use character. Change it.");
  }
  const variables: [string, string][] = [
    ["T3CODE_ACTING_SENDER", "buddy"],
    ["T3CODE_ACTING_FOR", user],
  ];
  return user_accusative ? [...variables, ["T3CODE_ACTING_FOR_ACCUSATIVE", user_accusative]] : variables;
}

/** Throws BAD_PERSONA. */
export function dropInOf(persona: Persona): string {
  const settings = actingVariables(persona).map(([name, value]) => `${environmentLine(name, value)}\n`);
  return `# Written by steadyhand from persona.json. Change it with \`steadyhand persona set\`.\n[Service]\n${settings.join("")}`;
}
