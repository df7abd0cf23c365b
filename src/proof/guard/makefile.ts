// Reads a Makefile, or a justfile, far enough to tell which commands a target runs.

interface Rule {
  targets: string[];
  prerequisites: string[];
  recipe: string[];
}

export interface Makefile {
  includes: string[];
  /** The shell text that these targets and their prerequisites run. No targets means the first one. */
  commandsFor(targets: string[]): string[];
}

const VARIABLE = /^(?:export\s+|override\s+)?([\w.-]+)\s*([:?+!]*)=\s*(.*)/;
const INCLUDE = /^[-s]?include\s+(.*)/;
const RULE = /^([^\s:#][^:#]*)::?([^;#]*)(?:;(.*))?/;
/** How deep one variable may refer to another. One that refers to itself stops here. */
const DEEPEST_VARIABLE = 5;

export function parseMakefile(text: string): Makefile {
  const variables = new Map([
    ["MAKE", "make"],
    ["CURDIR", "."],
    ["SHELL", "sh"],
  ]);
  const expand = (line: string, depth = 0): string =>
    line.replace(/\$\$|\$[({]([\w.-]+)[)}]/g, (_, name?: string) => {
      if (name === undefined) return "$";
      return depth < DEEPEST_VARIABLE ? expand(variables.get(name) ?? "", depth + 1) : "";
    });
  const words = (line: string): string[] => expand(line).match(/\S+/g) ?? [];

  const rules: Rule[] = [];
  const includes: string[] = [];
  for (const line of text.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
    const [, name, operator, value = ""] = VARIABLE.exec(line) ?? [];
    const [, included] = INCLUDE.exec(line) ?? [];
    const [, targets, prerequisites = "", inline = ""] = RULE.exec(line) ?? [];
    if (/^\s/.test(line)) rules.at(-1)?.recipe.push(line);
    else if (name) variables.set(name, operator === "+" ? `${variables.get(name) ?? ""} ${value}` : value);
    else if (included) includes.push(...words(included));
    else if (targets) rules.push({ targets: words(targets), prerequisites: words(prerequisites), recipe: [inline] });
  }

  const commandsOf = ({ prerequisites, recipe }: Rule): string[] =>
    recipe.map((line) => expand(line.replace(/^[\s@+-]+/, "")).replaceAll("$<", prerequisites[0] ?? ""));
  return {
    includes,
    commandsFor(targets: string[]): string[] {
      const first = variables.get(".DEFAULT_GOAL") ?? rules.flatMap((rule) => rule.targets).find((t) => t[0] !== ".");
      const wanted = new Set(targets.length > 0 ? targets : [first]);
      const commands: string[] = [];
      for (const target of wanted) {
        for (const rule of rules.filter((rule) => rule.targets.some((name) => name === target))) {
          for (const prerequisite of rule.prerequisites) wanted.add(prerequisite);
          commands.push(...commandsOf(rule));
        }
      }
      return commands;
    },
  };
}
