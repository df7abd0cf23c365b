// Shell commands as a plan quotes them: the commands of a fenced block, and what each one is for.

import { posix } from "node:path";

/**
 * "tests": it runs tests, a linter, a type checker or a build. "asserts": its exit code tells something of files.
 * "unfit": it changes something, does not end by itself, or cannot run as it is written.
 */
export type Purpose = "tests" | "asserts" | "unfit" | "unknown";

export interface QuotedCommand {
  command: string;
  /** The comments above it, behind it and, if they say what to expect, below it. */
  comment: string;
}

const LONGEST_COMMAND = 2000;
const oneOf = (words: string): string => `(?:${words.trim().split(/\s+/).join("|")})`;

/** What stands before the program that does the work. */
const WRAPPER =
  /^(?:[A-Z_][A-Z\d_]*=\S*|env|time|timeout \d+\w?|npx(?: -y| --yes)?|bunx|uvx|(?:pnpm|yarn|npm|bundle) exec|(?:uv|poetry|pipenv|pdm|hatch) run(?: --[\w-]+)*|\S*python[\d.]* -m) +/;
const TEST_PROGRAMS = oneOf(`pytest unittest tox nox mypy pyright flake8 pylint jest vitest mocha ava tsc vue-tsc eslint
  rspec rubocop phpunit phpstan pest ctest bats shellcheck golangci-lint staticcheck swiftlint actionlint`);
const TASK_RUNNERS = oneOf(`npm pnpm yarn bun deno make just task rake turbo nx cargo go dotnet mvnw? gradlew? swift mix
  flutter dart zig composer rails xcodebuild playwright biome ruff bazel sbt vite next`);
const OTHER_PROGRAMS =
  oneOf(`git gh node python[\\d.]* pip3? uv poetry npx bunx sh bash docker docker-compose kubectl curl
  grep rg cat ls rm mv cp mkdir chmod cd test diff wc find sed echo`);
const TESTING_WORD = oneOf(`tests? e2e spec lint check typecheck type-check tsc vet clippy nextest verify validate build
  compile analyze vitest jest eslint`);
const CHANGING_WORD =
  oneOf(`install add remove get sync update upgrade init new create generate migrate seed deploy publish
  release push start dev serve server preview watch fix fmt format tidy vendor clean`);

const RUNS_TEST_PROGRAM = new RegExp(`^${TEST_PROGRAMS}(?: |$)`);
const RUNS_TESTS = [
  RUNS_TEST_PROGRAM,
  new RegExp(`^${TASK_RUNNERS}(?: \\S+){0,4}? (?:\\w+[:_-])?${TESTING_WORD}(?:[:_-]\\S+)?(?: |$)`),
  /^(?:node|tsx) (?:\S+ )*?--(?:test|check)\b|^node -c |^(?:ba)?sh -n |^php artisan test|^python\S* manage\.py test/,
  /^(?:cargo fmt|prettier|black|ruff format) (?:.* )?--check\b/,
];
const TEST_SCRIPT = /^(?:(?:(?:ba)?sh|node|python[\d.]*) |\.\/)\S*(?<![a-z])(?:tests?|check|verify|lint)(?![a-z])/;
const ASSERTS = /^(?:! )?(?:test |\[ |cmp |diff |grep (?:-\w+ )*-\w*q|git diff (?:.* )?--(?:check|exit-code|quiet)\b)/;
const UNFIT = [
  new RegExp(
    `^${oneOf(`git gh rm mv cp mkdir touch chmod ln sudo kill pkill open code curl wget ssh scp docker docker-compose
      kubectl helm terraform kamal psql pip3? brew apt apt-get uvicorn gunicorn flask nodemon http.server sleep source
      alembic prisma tmux ls tree rg killall systemctl rsync podman xargs watch ptw dropdb createdb mysql mongosh
      redis-cli aws gcloud az vercel netlify fly flyctl heroku twine streamlit jupyter`)}(?: |$)`,
  ),
  new RegExp(
    `^(?:${TASK_RUNNERS}|uv|poetry|bundle)(?: run| mod| (?:--filter|--prefix|--cwd|-[CFw]) \\S+)* (?:\\w+[:_-])?${CHANGING_WORD}(?:[:_-]\\S+)?(?: |$)`,
  ),
  /^(?:npm (?:ci|i)|(?:cargo|go|dotnet|swift|flutter) run|sed -i\S*)(?: |$)|\brunserver\b/,
  /^(?:shellcheck|golangci-lint)$|^grep (?:-\w+ )*-\w*[rR]| --collect-only\b|^(?:\S+ )?\S*(?<![a-z])(?:prep|prepare|setup)[-_.]\S*sh$/,
  /^\S+(?: \S+)? \S*(?<![a-z])(?:deploy|publish|release)(?:\.\w+)?(?: |$)|^\S*(?:deploy|publish|release|install|start)/,
];
/** Options and modes with which even a test program changes files, waits for a person or stays. */
const CHANGES_OR_STAYS = [
  new RegExp(
    ` --?${oneOf(`fix fix-only write watch watchAll ui headed update update-snapshots updateSnapshot snapshot-update open
      init auto-?correct(?:-all)? continuous looponfail pdb inspect-brk delete`)}(?:=(?!false)| |$)`,
  ),
  /^(?:jest|vitest|playwright|(?:npm|pnpm|yarn|bun)(?: run)? test\S*)(?: .*)? -u(?: |$)/,
  /^(?:tsc|vue-tsc|mocha|vitest|ava|gofmt|prettier)(?: .*)? -w(?: |$)/,
  /^(?:rubocop(?: .*)? -[aA]|(?:pytest|tail)(?: .*)? -f|gradlew?(?: .*)? -t|playwright(?: .*)? --debug)(?: |$)/,
  /^vitest (?:watch|dev)(?: |$)|^(?:vite|yarn)$|^go test (?!.*-fuzztime)(?:.* )?-fuzz[ =]/,
  /^(?:black|isort) (?!.*--check)|^(?:ba)?sh -\w*c |^echo .*>|^rails [sc](?: |$)/,
];
/** In the name of a script or a target, these outweigh a word for testing: `db:test:prepare`, `test:e2e:ui`. */
const NEVER_IN_A_CHECK = oneOf("watch ui debug fix update reset drop prepare seed deploy publish push prod docker");
const NAMES_NO_CHECK = new RegExp(`[:_.-]${NEVER_IN_A_CHECK}(?: |$)| ${NEVER_IN_A_CHECK}[:_.-]`);
/** A command that is not known to test is taken only if none of its words is one of these. */
const HAS_CHANGING_WORD = new RegExp(
  `(?<![a-z])(?:${CHANGING_WORD}|${oneOf(`reset drop delete destroy flush prune rollback apply upload unpublish link
    login stop restart up down prod production console open storybook codegen show-report`)})(?![a-z])|` +
    String.raw`^(?:make|just|task) run$|^npm version |^(?:node|tsx|python\S*) (?:\S*/)?(?:app|main|index)\.\w+$`,
);
/** A placeholder, a path on its author's machine, a process left behind, a swallowed failure, or what `sh` lacks. */
const CANNOT_RUN =
  /<[a-z][\w -]*>|\{[a-z_-]+\}|…|(?:^| )\.\.\.(?: |$)|path\/to\/|(?:^|[ =])(?:~\/|\$HOME|\/(?!dev\/)\w+\/)|<\(|\[\[|\bcd \/|(?<![&>])&(?![&>])|\|\||; *(?:echo|true)\b|\$\(/;
const SETS_THE_SCENE = /^(?:cd|export|unset|set) |^(?:npm (?:ci|install)|(?:pnpm|yarn|bun) install|uv sync)$/;

export function purposeOf(command: string): Purpose {
  const bare = command.replace(/"[^"]*"|'[^']*'/g, "text");
  if (command.length > LONGEST_COMMAND || CANNOT_RUN.test(bare) || /\bcd ["'][/~]/.test(command)) return "unfit";
  const purposes = bare
    .split(/&&|;/)
    .map((part) => part.trim().replace(/^\(|\)$/g, ""))
    .filter((part) => part && !SETS_THE_SCENE.test(part))
    .map(purposeOfPipeline);
  return (["unfit", "unknown", "tests", "asserts"] as const).find((each) => purposes.includes(each)) ?? "unfit";
}

function purposeOfPipeline(pipeline: string): Purpose {
  const [first = "", ...filters] = pipeline.split("|").map((part) => part.trim());
  const purpose = purposeOfProgram(first);
  const last = filters.at(-1);
  // A pipeline's exit code is that of its last program.
  if (last === undefined || purpose === "unfit") return purpose;
  return ASSERTS.test(last) ? "unknown" : "unfit";
}

function purposeOfProgram(written: string): Purpose {
  let command = written;
  while (WRAPPER.test(command)) command = command.replace(WRAPPER, "");
  // Maven and Gradle are usually told to clean their own output first.
  const named = command.replace(/^\S*\//, "").replace(/^(mvnw?|gradlew?) clean /, "$1 ");
  if (ASSERTS.test(named)) return "asserts";
  const onlyLooks = / --check\b|[:-]check\b/.test(named) && /\b(?:fmt|format)\b/.test(named);
  const isTester = RUNS_TEST_PROGRAM.test(named) && !/^\S+$|--collect-only/.test(named);
  const matches = (patterns: RegExp[]): boolean => patterns.some((pattern) => pattern.test(named));
  if (matches(CHANGES_OR_STAYS)) return "unfit";
  if (!onlyLooks && !isTester && (matches(UNFIT) || hasChangingTarget(named))) return "unfit";
  if (matches(RUNS_TESTS)) return "tests";
  if (TEST_SCRIPT.test(command)) return isChangingScript(command) ? "unfit" : "tests";
  return HAS_CHANGING_WORD.test(command) && !/ --(?:check|dry-run|help|version)\b/.test(command) ? "unfit" : "unknown";
}

const TAKES_TARGETS = /^(?:make|just|task|rake|mvnw?|gradlew?) /;
const IS_CHANGING = new RegExp(`^${CHANGING_WORD}$`);
const IS_TESTING = new RegExp(`(?<![a-z])${TESTING_WORD}(?![a-z])`);

/** Behind `npm test` or `cargo test`, words only choose tests. Behind `make test`, they are further targets. */
function hasChangingTarget(command: string): boolean {
  if (!new RegExp(`^${TASK_RUNNERS} `).test(command)) return false;
  const words = command.split(" ").filter((word) => !/^-|[/=]/.test(word));
  const testing = words.findIndex((word) => IS_TESTING.test(word));
  const targets = TAKES_TARGETS.test(command) || testing < 0 ? words : words.slice(0, testing + 1);
  // A package that is chosen by name may be called "server", and a build may clean up first.
  const changes = (word: string): boolean => IS_CHANGING.test(word) && !/^(?:server|clean)$/.test(word);
  return targets.some(changes) || NAMES_NO_CHECK.test(targets.join(" "));
}

/** As `reset-test-db.sh` is, or `test-server.sh`. A script in a folder of tests is named after what it tests. */
function isChangingScript(command: string): boolean {
  const path = command.replace(/^(?:(?:ba)?sh|node|python[\d.]*) /, "").split(" ", 1)[0] ?? "";
  if (/(?:^|\/)tests?\/|\.test\.|(?:^|\/)test_\w+\.py$/.test(path) || / --check\b/.test(command)) return false;
  return HAS_CHANGING_WORD.test(posix.basename(path));
}

const KNOWN_START = new RegExp(
  `^(?:(?:${TASK_RUNNERS}|${OTHER_PROGRAMS}|\\./\\S+) +[^\\s=:(]|${TEST_PROGRAMS}(?: |$))`,
);

/** Tells a command from the other things that code spans hold, such as names and paths. */
export function looksLikeCommand(text: string): boolean {
  const program = text.replace(WRAPPER, "").replace(/^\S*bin\//, "");
  return KNOWN_START.test(program) || KNOWN_START.test(text) || /^\.\/\S+\.sh$/.test(text);
}

/** Without a prompt, a web page's no-break spaces, or a filter that only shortens the output and would hide the exit code. */
export function tidyCommand(command: string): string {
  if (command.length > LONGEST_COMMAND) return command;
  return command
    .replace(/"[^"]*"|'[^']*'|\u00a0/g, (piece) => (piece === "\u00a0" ? " " : piece))
    .trim()
    .replace(/^\$ +/, "")
    .replace(/(?: 2>&1)? ?\| ?(?:tail|head)(?: -n)?(?: -?\d+)?$/, "");
}

/** A line that cannot be taken out of its block. */
const PART_OF_SCRIPT = /<<|^(?:#!|(?:if|for|while|case|function) |\w+=\S*$|\w+=["$]|\w+\(\))/;

/** Each runs by itself, with the `cd` and `export` lines above it. Null if the block is one script. */
export function commandsOfBlock(code: string): QuotedCommand[] | null {
  const written = code
    .replace(/\\\n[ \t]*|(?<=&&)\n[ \t]*/g, " ")
    .split("\n")
    .map((line) => line.trim());
  // Where there are prompts, the other lines are output.
  const lines = written.some((line) => line.startsWith("$ ")) ? written.filter((line) => /^[$#] /.test(line)) : written;
  const commands: QuotedCommand[] = [];
  let [folder, exported, above] = ["", "", ""];
  for (const line of lines) {
    const masked = line.replace(/"[^"]*"|'[^']*'/g, (quoted) => "x".repeat(quoted.length));
    const end = masked.search(/(?:^|\s)#|$/);
    if (PART_OF_SCRIPT.test(line) || /["']/.test(masked.slice(0, end))) return null;
    const [command, comment] = [tidyCommand(line.slice(0, end)), line.slice(end).replace(/^\s*#\s*/, "")];
    const last = commands.at(-1);
    const into = /^cd (\S+)$/.exec(command)?.[1];
    if (!command && last && /^(?:expect|should)/i.test(comment)) last.comment += ` ${comment}`;
    else if (!command) above = comment;
    else if (into) folder = into === "-" ? "" : into.startsWith("..") ? posix.join(folder, into) : into;
    else if (/^export \w+=[^&;]*$/.test(command)) exported = `${exported}${command} && `.slice(0, LONGEST_COMMAND);
    else {
      const way = folder && folder !== "." && !command.startsWith("cd ") ? `cd ${folder} && ` : "";
      commands.push({ command: exported + way + command, comment: `${above} ${comment}`.trim() });
    }
  }
  return commands;
}
