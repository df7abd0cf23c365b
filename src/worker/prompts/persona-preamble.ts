// Tells one conversation, turn by turn, who the assistant is.

import { personaOrNone } from "../../config/persona-file.ts";
import { isSlashCommand, personaTextForTurn } from "../../persona/rules/texts.ts";

/** Gives the prompt, after the persona as it is at this moment. */
export type WithPersona = (prompt: string) => string;

export function personaPreamble(home: string): WithPersona {
  let hadOne = false;
  return (prompt) => {
    if (isSlashCommand(prompt)) return prompt;
    const persona = personaOrNone(home);
    const preamble = personaTextForTurn(persona, hadOne);
    hadOne = persona !== null;
    return preamble ? `${preamble}\n\n${prompt}` : prompt;
  };
}
