// The reference of the commands, from their help.

import { blocks, code, plain, sentence, table } from "./markdown.mjs";

const pathOf = (command) => (command.parent?.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

function visibleBelow(command) {
  const visible = command.createHelp().visibleCommands(command);
  return command.commands.filter((each) => visible.includes(each));
}

/** What the help adds at its end: examples, and sometimes more words. */
function closingOf(command) {
  let whole = "";
  command.configureOutput({
    writeOut(text) {
      whole += text;
    },
  });
  command.outputHelp();
  const [before, after = ""] = whole.replace(command.helpInformation(), "").split(/^Examples?:\n/m);
  const [, examples, rest] = /^((?: {2}[^\n]*\n?)*)(.*)$/s.exec(after);
  return [
    plain(before.trim()),
    examples && `\`\`\`sh\n${examples.replace(/^ {2}/gm, "").trim()}\n\`\`\``,
    plain(rest.trim()),
  ];
}

/** A command's arguments and flags, each with its name and its meaning. */
function inputsOf(command) {
  const help = command.createHelp();
  return [
    ...command.registeredArguments.map((each) => [code(each.name()), sentence(help.argumentDescription(each))]),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((each) => [code(each.flags), sentence(help.optionDescription(each))]),
  ];
}

const withAllBelow = (command) => [command, ...visibleBelow(command).flatMap(withAllBelow)];

/** The flags that at least four commands take with one meaning, by name. They are explained once. */
function commonFlags(commands) {
  const flags = commands
    .flatMap(withAllBelow)
    .flatMap(inputsOf)
    .filter(([name]) => name.startsWith("`-"));
  const uses = ([name, meaning]) => flags.filter((other) => other[0] === name && other[1] === meaning).length;
  return new Map(flags.filter((flag) => uses(flag) >= 4 && !isAlias(flag)));
}

const isAlias = ([, meaning]) => meaning.startsWith("The same as ");

function describe(command, common) {
  const isShared = (input) => common.get(input[0]) === input[1] || isAlias(input);
  const rows = inputsOf(command).filter((input) => !isShared(input));
  const shared = inputsOf(command)
    .filter(isShared)
    .map(([name]) => code(/--[\w-]+/.exec(name)[0]));
  return [
    `### ${pathOf(command)}`,
    `${code(`steadyhand ${pathOf(command)} ${command.usage()}`)}: ${sentence(command.description())}`,
    table(["Argument or flag", "Meaning"], rows),
    shared.length > 0 && `It also takes ${new Intl.ListFormat("en-GB").format(shared)}.`,
    closingOf(command),
    visibleBelow(command).map((each) => describe(each, common)),
  ];
}

export function commandsReference(program) {
  const commands = visibleBelow(program);
  const groups = [...new Set(commands.map((each) => each.helpGroup()))].map((heading) => ({
    title: heading.replace(/:$/, ""),
    members: commands.filter((each) => each.helpGroup() === heading),
  }));
  const common = commonFlags(commands);
  const link = (command) => `[${code(command.name())}](#${command.name()})`;
  return blocks(
    "## Every command",
    table(
      ["Group", "Commands"],
      groups.map(({ title, members }) => [title, members.map(link).join(", ")]),
    ),
    "## Common flags",
    table(["Flag", "Meaning"], [...common]),
    groups.map(({ title, members }) => [`## ${title}`, members.map((each) => describe(each, common))]),
  );
}
