// Takes out of untrusted text whatever a terminal would obey: escape sequences, control codes and bidi overrides.

// Each sequence is bounded and its end optional, so one that is broken or never closed cannot swallow what follows.
const CSI = String.raw`(?:\x1b\[|\x9b)[0-?]{0,256}[ -/]{0,16}[@-~]?`;
/** A title, a link or the like. Its terminator is itself a control code or an escape sequence. */
const STRING = String.raw`(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]{0,4096}`;
const ESCAPE = String.raw`\x1b[ -/]{0,16}[0-~]?`;
const CODE = String.raw`[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]`;
const CONTROL = new RegExp([CSI, STRING, ESCAPE, CODE].join("|"), "g");

/** Keeps `\n` and `\t`, and drops every `\r`. Safe on any piece of a text: half a sequence leaves only plain letters. */
export function stripControl(text: string): string {
  return text.replace(CONTROL, "");
}

/** `stripControl` for a text that arrives in chunks. The result is the same however the text is cut. */
export class ControlStripper {
  /** The last chunk ended with this sequence. Finished or not, it is read again with the next. */
  #lastSequence = "";

  get endsInSequence(): boolean {
    return this.#lastSequence !== "";
  }

  push(chunk: string): string {
    const text = this.#lastSequence + chunk;
    this.#lastSequence = "";
    return text.replace(CONTROL, (sequence: string, at: number) => {
      if (at + sequence.length === text.length) this.#lastSequence = sequence;
      return "";
    });
  }
}

/** JSON that is also safe on a terminal: JSON.stringify leaves the C1 controls as they are. */
export function toJson(data: unknown, indent?: number): string {
  return JSON.stringify(data, null, indent).replace(
    /[\u007f-\u009f]/g,
    (char) => `\\u00${char.charCodeAt(0).toString(16)}`,
  );
}
