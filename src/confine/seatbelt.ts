// Enforces a policy on macOS, with `sandbox-exec`. It can refuse and not replace, so the temporary folders are the
// user's own, and nothing can be added to the home folder.

import type { Wrapper } from "../system/processes.ts";
import type { Access, Policy } from "./policy.ts";

const START = [
  "(version 1)",
  "(allow default)",
  "(deny file-write*)",
  '(allow file-write* (subpath "/dev") (subpath "/private/var/folders"))',
  "(deny signal)",
  "(allow signal (target same-sandbox))",
];

/** Whether files may be read, whether they may be written, and whether a socket may be reached. */
const VERDICTS: Record<Access, [string, string, string]> = {
  write: ["allow", "allow", "allow"],
  temporary: ["allow", "allow", "allow"],
  read: ["allow", "deny", "allow"],
  home: ["allow", "deny", "allow"],
  hidden: ["deny", "deny", "deny"],
};

/**
 * `program` is `sandbox-exec`. Of the rules that match, the last counts. Paths are parameters, so none needs quoting.
 * A hidden folder can still be passed through, since a checkout lies in one.
 */
export function seatbelt(program: string, { rules }: Policy): Wrapper {
  const lines = [...rules.values()].map((access, index) => {
    const [read, write, connect] = VERDICTS[access];
    const path = `(subpath (param "P${index}"))`;
    return `(${read} file-read-data ${path}) (${write} file-write* ${path}) (${connect} network-outbound (remote unix-socket ${path}))`;
  });
  const parameters = [...rules.keys()].map((path, index) => `-DP${index}=${path}`);
  return { command: program, args: ["-p", [...START, ...lines].join("\n"), ...parameters, "--"] };
}
