// completion: a shell's script. complete: the answer that such a script asks for at each Tab.

import { ShellCompDirective, script } from "@bomb.sh/tab";
import type { Command } from "commander";
import { suggest } from "../completing/suggest.ts";
import { oneLine } from "../describe.ts";

/** The library's own needs the bash-completion package, and runs what was typed through `eval`. */
const BASH = `_steadyhand() {
  local line words=("\${COMP_WORDS[@]:1:COMP_CWORD}")
  COMPREPLY=()
  while IFS= read -r line; do
    case $line in
      :${ShellCompDirective.ShellCompDirectiveDefault}) ;;
      :*) compopt +o default 2> /dev/null ;;
      *) COMPREPLY+=("\${line%%$'\\t'*}") ;;
    esac
  done < <(steadyhand complete -- "\${words[@]}" 2> /dev/null)
}
complete -o default -F _steadyhand steadyhand
`;

export async function completion(shell: string): Promise<void> {
  if (shell === "bash") process.stdout.write(BASH);
  else script(shell, "steadyhand", "steadyhand");
}

/** A line for each candidate, and a last one that says whether the shell should offer files. */
export async function complete(words: string[], _options: object, command: Command): Promise<void> {
  const found = await suggest(command.parent ?? command, words);
  const lines = (found === "files" ? [] : found).map(({ value, about = "" }) => `${value}\t${oneLine(about)}\n`);
  const { ShellCompDirectiveDefault: files, ShellCompDirectiveNoFileComp: noFiles } = ShellCompDirective;
  process.stdout.write(`${lines.join("")}:${found === "files" ? files : noFiles}\n`);
}
