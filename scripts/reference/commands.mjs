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

function describe(command) {
  const help = command.createHelp();
  const options = command.options.filter(({ hidden }) => !hidden);
  const isShared = ({ long, description }) => long === "--json" || description.startsWith("the same as [");
  const rows = [
    ...command.registeredArguments.map((each) => [code(each.name()), sentence(help.argumentDescription(each))]),
    ...options
      .filter((each) => !isShared(each))
      .map((each) => [code(each.flags), sentence(help.optionDescription(each))]),
  ];
  const shared = options.filter(isShared).map(({ flags }) => code(flags));
  return [
    `### ${pathOf(command)}`,
    `${code(`steadyhand ${pathOf(command)} ${command.usage()}`)}: ${sentence(command.description())}`,
    table(["Argument or flag", "Meaning"], rows),
    shared.length > 0 && `It also takes ${shared.join(" and ")}.`,
    closingOf(command),
    visibleBelow(command).map(describe),
  ];
}

export function commandsReference(program) {
  const commands = visibleBelow(program);
  const groups = [...new Set(commands.map((each) => each.helpGroup()))].map((heading) => ({
    title: heading.replace(/:$/, ""),
    members: commands.filter((each) => each.helpGroup() === heading),
  }));
  const link = (command) => `[${code(command.name())}](#${command.name()})`;
  return blocks(
    "## Every command",
    table(
      ["Group", "Commands"],
      groups.map(({ title, members }) => [title, members.map(link).join(", ")]),
    ),
    groups.map(({ title, members }) => [`## ${title}`, members.map(describe)]),
  );
}
