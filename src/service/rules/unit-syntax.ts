// Writes any text so that systemd reads it back as it was.

/** For a setting that takes the rest of its line, such as Description or WorkingDirectory. It can hold no line break. */
export function unitText(text: string): string {
  return text.replaceAll("%", "%%");
}

/** One word of a setting that takes several, such as Environment. */
function unitWord(text: string): string {
  const escaped = unitText(text)
    .replace(/["\\]/g, "\\$&")
    .replace(/[^ -~\u0080-\uffff]/g, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return `"${escaped}"`;
}

/** A whole line, without its end. */
export function environmentLine(name: string, value: string): string {
  return `Environment=${unitWord(`${name}=${value}`)}`;
}

/** The value of ExecStart. A `$` starts a variable in the arguments, but not in the program's path. */
export function execValue(program: string, args: string[]): string {
  return [program, ...args.map((arg) => arg.replaceAll("$", () => "$$"))].map(unitWord).join(" ");
}
