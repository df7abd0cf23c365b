// Tells one conversation, turn by turn, who the assistant is.

import { personaOrNone } from "../../config/persona-file.ts";
import { isSlashCommand, personaTextForTurn } from "../../persona/rules/texts.ts";

export class PersonaPreamble {
  readonly #home: string;
  #hadOne = false;

  constructor(home: string) {
    this.#home = home;
  }

  /** The prompt, after the persona as it is at this moment. */
  before(prompt: string): string {
    if (isSlashCommand(prompt)) return prompt;
    const persona = personaOrNone(this.#home);
    const preamble = personaTextForTurn(persona, this.#hadOne);
    this.#hadOne = persona !== null;
    return preamble ? `${preamble}\n\n${prompt}` : prompt;
  }
}
