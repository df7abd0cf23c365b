// The shapes of the two config files. Their descriptions are what an editor shows.

import { posix } from "node:path";
import * as z from "zod";
import { DEFAULT_BUDGET } from "../core/budget.ts";
import { type BudgetRequest, DEFAULT_LIMITS, type Limits, type Role } from "../core/settings.ts";
import { DURATION, isTimeZone, TIME_OF_DAY } from "../system/times.ts";

export const PRESET_NAMES = ["claude", "codex", "opencode", "gemini", "hermes"] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

export interface AgentConfig {
  preset?: PresetName;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  model?: string;
  mode?: string;
  login?: string;
}

/** Agent names in failover order. An empty list turns the role off; a role that is not there is unset. */
export type RolesConfig = Partial<Record<Role, string[]>>;

export interface DiscordConfig {
  tokenEnv: string;
  channel: string;
  users: string[];
  apiUrl?: string;
}

export interface PrimerConfig {
  agents: string[];
  timeZone: string;
  times: string[];
  /** Each like "04:00-08:00". */
  quiet: string[];
}

export interface HomeConfig {
  agents: Record<string, AgentConfig>;
  roles: RolesConfig;
  parallel: number;
  limits: Partial<Limits>;
  budget: BudgetRequest;
  primer?: PrimerConfig;
  discord?: DiscordConfig;
}

export interface RepoConfig {
  setup?: string;
  copy: string[];
  checks: string[];
  guard: string[];
  parallelChecks: boolean;
  roles: RolesConfig;
  limits: Partial<Limits>;
  budget: BudgetRequest;
}

// Each message completes "Make it …".
const string = z.string("a string in double quotes");
const text = string.regex(/\S/, "a string that is not blank");
const count = z.int("a whole number of 1 or more, without quotes").positive("a whole number of 1 or more");
const list = <T extends z.ZodType>(item: T): z.ZodArray<T> => z.array(item, "a list in square brackets");
const object = <T extends z.ZodRawShape>(shape: T): z.ZodObject<T, z.core.$strict> =>
  z.strictObject(shape, "an object in braces");

const agent = object({
  preset: z
    .enum(PRESET_NAMES, `one of ${PRESET_NAMES.join(", ")}`)
    .optional()
    .describe("The built-in agent whose behaviour this one has."),
  command: text.optional().describe("The ACP program to start, without its arguments."),
  args: list(string).optional().describe("The program's arguments."),
  env: z.record(string, string, "an object in braces").optional().describe("Variables added to its environment."),
  model: text.optional().describe("The model to choose among those that the agent offers."),
  mode: text.optional().describe("The permission mode to choose among those that the agent offers."),
  login: text.optional().describe("Agents with the same name here share one capacity. Unset: told from their env."),
});

const names = list(text).min(1, "a list of at least one agent");
const toList = (value: string | string[] | null): string[] => (typeof value === "string" ? [value] : (value ?? []));
const neededRole = z.union([text, names], "an agent's name or a list of names (this role cannot be turned off)");
const optionalRole = z.union([text, names, z.null()], "an agent's name, a list of names, or null");

const roles = object({
  planner: neededRole.transform(toList).optional().describe("Turns prose into goals."),
  owner: neededRole.transform(toList).optional().describe("Does the work."),
  reviewer: optionalRole.transform(toList).optional().describe("Judges work whose checks pass. null turns it off."),
  arbiter: optionalRole.transform(toList).optional().describe("Settles a deadlock. null turns it off."),
})
  .default(() => ({}))
  .describe("The agent of each role. A list is a failover order. Unset roles are chosen from the agents found.");

const limit = (name: keyof Limits, meaning: string): z.ZodOptional<z.ZodInt> =>
  count.optional().describe(`${meaning} Default: ${DEFAULT_LIMITS[name]}.`);

const limits = object({
  rounds: limit("rounds", 'Reviews that end in "revise" before the arbiter is called.'),
  arbitrations: limit("arbitrations", "Rulings on one goal before you are asked."),
  failures: limit("failures", "Turns in a row of one role that fail or give no verdict."),
  backoffs: limit("backoffs", "Overloads in a row that are waited out before they count as failures."),
  failedChecks: limit("failedChecks", "Times in a row that the owner says done and a check fails."),
  idleTurns: limit("idleTurns", "Owner turns in a row that change no file and leave the goal unmet."),
  turns: limit("turns", "All agent turns of one goal."),
  silenceSeconds: limit("silenceSeconds", "How long an agent may be silent, with no tool running."),
  turnSeconds: limit("turnSeconds", "How long one turn may take."),
  checkSeconds: limit("checkSeconds", "How long one check may take."),
  leaseSeconds: limit("leaseSeconds", "How long a worker's lease lasts without being renewed."),
  claimSeconds: limit("claimSeconds", "How long the lease of an attached session lasts."),
} satisfies Record<keyof Limits, z.ZodType>)
  .default(() => ({}))
  .describe("The bounds on every loop and wait.");

const timeOfDay = string.regex(TIME_OF_DAY, 'a time of day on the 24-hour clock, such as "07:30"');

const budget = object({
  maxTokens: count.optional().describe("The plan pauses once its turns have used this many tokens."),
  maxCost: z.number("a number, without quotes").positive("more than 0").optional().describe("The same, in US dollars."),
  maxTime: string
    .regex(DURATION, 'a length of time, such as "90m" or "1h30m"')
    .optional()
    .describe("The plan pauses this long after it starts."),
  until: timeOfDay.optional().describe("The plan pauses when the local time next is this."),
  reserve: z
    .number("a percentage, without quotes")
    .min(0, "0 or more")
    .lt(100, "less than 100")
    .optional()
    .describe(
      `No turn starts on a login with under this percentage of its week left. Default: ${DEFAULT_BUDGET.reserve}.`,
    ),
})
  .default(() => ({}))
  .describe("What one plan may spend.");

const isSpan = (span: string): boolean => {
  const [from = "", to = "", ...more] = span.split(/\s*[-–]\s*/);
  return (
    TIME_OF_DAY.test(from) && TIME_OF_DAY.test(to) && from.padStart(5, "0") !== to.padStart(5, "0") && more.length === 0
  );
};

const primer = object({
  agents: names.describe("The agents whose logins are primed, and held."),
  timeZone: string
    .refine(isTimeZone, 'the name of a time zone, such as "Europe/Prague"')
    .describe("The zone of these times."),
  times: list(timeOfDay).describe("When each login gets one tiny turn, so that its 5-hour window starts then."),
  quiet: list(string.refine(isSpan, 'a span of the day, such as "04:00-08:00"'))
    .default(() => [])
    .describe("Spans in which no other turn starts on these logins."),
});

const discordId = z.string("a Discord id in double quotes").regex(/^\d+$/, "a Discord id, which has only digits");

const discord = object({
  tokenEnv: text.default("DISCORD_TOKEN").describe("The name of the variable that holds the bot's token."),
  channel: discordId.describe("The id of the channel to post in."),
  users: list(discordId).describe("The ids of the users who may give commands."),
  apiUrl: z.url("a URL").optional().describe("The address of Discord's API."),
});

const $schema = string.optional().describe("Where an editor finds this schema.");

export const homeSchema: z.ZodType<HomeConfig> = object({
  $schema,
  agents: z
    .record(string, agent, "an object in braces")
    .default(() => ({}))
    .describe(`Agents by name. Each needs a preset or a command, but for the built-in ${PRESET_NAMES.join(", ")}.`),
  roles,
  parallel: count.default(2).describe("Goals at once, per worker."),
  limits,
  budget,
  primer: primer.optional().describe("Starts usage windows at set times. Run by `steadyhand worker` or `serve`."),
  discord: discord.optional().describe("Where to reach you on Discord."),
}).meta({ title: "config.json", description: "Your agents and defaults, in steadyhand's home." });

const copyPath = text.refine(staysInside, "a relative path inside the repository, and outside .git");

export const repoSchema: z.ZodType<RepoConfig> = object({
  $schema,
  setup: string.optional().describe('Runs in each new checkout. Unset: detected from the lock file. "": nothing.'),
  copy: list(copyPath)
    .default(() => [])
    .describe("Ignored files that a checkout needs, relative to the repository's root."),
  checks: list(text)
    .default(() => [])
    .describe("Shell commands that must pass for every goal."),
  guard: list(text)
    .default(() => [])
    .describe("Glob patterns, added to the files that define the checks."),
  parallelChecks: z
    .boolean("true or false, without quotes")
    .default(false)
    .describe("Whether the checks of different goals may run at the same time."),
  roles,
  limits,
  budget,
}).meta({ title: "steadyhand.json", description: "How steadyhand sets up and proves work in this repository." });

function staysInside(path: string): boolean {
  const parts = posix.normalize(path.replaceAll("\\", "/")).toLowerCase().split("/");
  return !/^(|\.|\.\.|~|[a-z]:)$/.test(parts[0] ?? "") && !parts.includes(".git");
}
