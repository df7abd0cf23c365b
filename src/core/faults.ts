// What can be wrong with a field of someone's input, and how that is said in English.

export type Fault =
  | { kind: "missing" | "blank" | "path" | "duration" | "time" | "whole" }
  | { kind: "longest" | "most" | "least" | "above" | "below" | "highest" | "lowest"; limit: number }
  | { kind: "other"; text: string };

/** `field` is the way to it, as in "budget.maxCost". It is empty where the input as a whole is at fault. */
export type BadField = Fault & { field: string };

/** The rest of a sentence that starts with the field's name. */
export function describeFault(fault: Fault): string {
  switch (fault.kind) {
    case "missing":
      return "is missing";
    case "blank":
      return "must not be empty";
    case "path":
      return 'must be a full path, or one that starts with "~/"';
    case "duration":
      return 'must be a length of time, such as "90m" or "1h30m"';
    case "time":
      return 'must be a time on the 24-hour clock, such as "07:30"';
    case "whole":
      return "must be a whole number";
    case "longest":
      return `may have at most ${fault.limit} characters`;
    case "most":
      return `may have at most ${fault.limit} items`;
    case "least":
      return `must have at least ${fault.limit}`;
    case "above":
      return `must be more than ${fault.limit}`;
    case "below":
      return `must be less than ${fault.limit}`;
    case "highest":
      return `must be ${fault.limit} or less`;
    case "lowest":
      return `must be ${fault.limit} or more`;
    case "other":
      return fault.text;
  }
}
