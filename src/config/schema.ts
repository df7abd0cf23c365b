// The shapes of the two config files. Their descriptions are what an editor shows.

import { posix } from "node:path";
import * as z from "zod";
import { DEFAULT_BUDGET, DEFAULT_LIMITS, type Limits } from "../core/plan/settings.ts";
import { DURATION } from "../system/time-formats.ts";
import { discord } from "./discord.ts";
import { forges, queues } from "./forges.ts";
import { notify } from "./notify.ts";
import { persona } from "./persona.ts";
import { count, list, names, object, roles, span, string, text, timeOfDay, timeZone } from "./values.ts";

export const PRESET_NAMES = ["claude", "codex", "opencode", "gemini", "hermes"] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

export type AgentConfig = z.infer<typeof agent>;
export type PrimerConfig = z.infer<typeof primer>;
export type HomeConfig = z.infer<typeof homeSchema>;
export type RepoConfig = z.infer<typeof repoSchema>;

const paths = list(text.regex(/^(\/|~$|~\/)/, 'a full path, or one that starts with "~/"'));

const agent = object({
  preset: z
    .enum(PRESET_NAMES, `one of ${PRESET_NAMES.join(", ")}`)
    .optional()
    .describe("The built-in agent whose behaviour this one has."),
  command: text
    .optional()
    .describe("The ACP program, without its arguments. With a preset, it stands in for that preset's program."),
  args: list(string)
    .optional()
    .describe("With a command, these replace the preset's arguments. Without one, they follow them."),
  env: z.record(string, string, "an object in braces").optional().describe("Variables added to its environment."),
  model: text
    .optional()
    .describe("A model that the agent offers. Any other fails its start, and the error lists the choices."),
  mode: text.optional().describe("A permission mode that the agent offers, in place of the preset's."),
  login: text.optional().describe("Agents with the same name here share one capacity. Unset: told from their env."),
  writable: paths.optional().describe("Where it keeps its state and its login, and so may write when it is confined."),
});

const confine = object({
  mode: z
    .enum(["auto", "required", "off"], "one of auto, required, off")
    .default("auto")
    .describe("Where this machine cannot confine, auto runs unconfined with a notice, and required refuses to start."),
  writable: paths
    .default(() => [])
    .describe("More paths that agents, setup and checks may write, with all below them."),
  visible: paths.default(() => []).describe('Hidden paths that they may read, such as "~/.aws", with their variables.'),
})
  .prefault({})
  .describe("What agents, setup and checks can reach outside their checkout.");

const limit = (name: keyof Limits, meaning: string): z.ZodOptional<z.ZodInt> =>
  count.optional().describe(`${meaning} Default: ${DEFAULT_LIMITS[name]}.`);

const limits = object({
  rounds: limit("rounds", 'Reviews that end in "revise" before the arbiter is called.'),
  arbitrations: limit("arbitrations", "Rulings on one goal before you are asked."),
  failures: limit("failures", "Turns in a row of one role that fail or give no verdict."),
  backoffs: limit(
    "backoffs",
    "Overloads in a row, for each agent of a role, that are waited out before they count as failures.",
  ),
  failedChecks: limit("failedChecks", "Times in a row that the owner says done and a check fails."),
  idleTurns: limit("idleTurns", "Owner turns in a row that change no file and leave the goal unmet."),
  turns: limit("turns", "All agent turns of one goal."),
  followUps: limit("followUps", "Goals added for a pull request's CI, reviews and conflicts before you are asked."),
  probes: z
    .int("a whole number from 0 up")
    .min(0, "a whole number from 0 up")
    .optional()
    .describe(
      `Runs of a goal's checks on small changes to its code. 0 turns hints off. Default: ${DEFAULT_LIMITS.probes}.`,
    ),
  probeSeconds: limit("probeSeconds", "How long those runs may take in all."),
  silenceSeconds: limit("silenceSeconds", "How long an agent may be silent, with no tool running."),
  turnSeconds: limit("turnSeconds", "How long one turn may take."),
  backgroundSeconds: limit(
    "backgroundSeconds",
    "How long an owner's background processes are waited for after a turn.",
  ),
  checkSeconds: limit("checkSeconds", "How long one try of a check, or of setup, may take."),
  leaseSeconds: limit("leaseSeconds", "How long a worker's lease lasts without being renewed."),
  claimSeconds: limit("claimSeconds", "How long the lease of an attached session lasts."),
} satisfies Record<keyof Limits, z.ZodType>)
  .default(() => ({}))
  .describe("The bounds on every loop and wait. Each is 1 or more.");

const planBudget = {
  maxTokens: count.optional().describe("The plan pauses once its turns have used this many tokens."),
  maxCost: z
    .number("a number, without quotes")
    .positive("more than 0")
    .optional()
    .describe("The plan pauses once its turns have cost this many US dollars."),
  maxTime: string
    .regex(DURATION, 'a length of time, such as "90m" or "1h30m"')
    .optional()
    .describe('The plan pauses this long after it starts, such as "1h30m".'),
  until: timeOfDay.optional().describe('The plan pauses when the local clock next shows this, such as "07:30".'),
  reserve: z
    .number("a percentage, without quotes")
    .min(0, "0 or more")
    .lt(100, "less than 100")
    .optional()
    .describe(
      `No turn starts on a login with under this percentage of its week left. Default: ${DEFAULT_BUDGET.reserve}.`,
    ),
};

const budget = object(planBudget)
  .default(() => ({}))
  .describe("What one plan may spend.");

const homeBudget = object({
  ...planBudget,
  overage: z
    .boolean("true or false, without quotes")
    .optional()
    .describe("Work may go on past a usage limit, on overage that you pay for. Only in config.json. Default: false."),
})
  .default(() => ({}))
  .describe("What one plan may spend.");

const primer = object({
  agents: names.describe("The agents whose logins are primed, and held."),
  timeZone: timeZone.describe('The zone of these times, such as "Europe/Prague".'),
  times: list(timeOfDay).describe("When each login gets one tiny turn, so that its 5-hour window starts then."),
  quiet: list(span)
    .default(() => [])
    .describe('Spans such as "04:00-08:00", in which no other turn starts on these logins.'),
});

const $schema = string.optional().describe("Where an editor finds this schema.");

export const homeSchema = object({
  $schema,
  agents: z
    .record(string, agent, "an object in braces")
    .default(() => ({}))
    .describe(`Agents by name. Each needs a preset or a command, but for the built-in ${PRESET_NAMES.join(", ")}.`),
  roles,
  parallel: count.default(2).describe("Goals at once, per worker."),
  limits,
  budget: homeBudget,
  confine,
  primer: primer.optional().describe("Starts usage windows at set times. Run by `steadyhand worker` or `serve`."),
  notify: notify
    .optional()
    .describe("Where to tell you of a question, a finished plan, a long wait or an expired login."),
  forges,
  queues,
  discord: discord.optional().describe("Where to reach you on Discord."),
  persona: persona.optional().describe("What else follows persona.json, beside steadyhand itself."),
}).meta({ title: "config.json", description: "Your agents and defaults, in steadyhand's home." });

const pathList = (folder: string): z.ZodArray<z.ZodString> =>
  list(text.refine((path) => staysInside(folder, path), "a relative path inside the repository, and outside .git"));

export const repoSchema = object({
  $schema,
  setup: string
    .optional()
    .describe(
      'A shell command that runs in each new checkout. Unset, it is detected for each commit. "" runs nothing.',
    ),
  copy: pathList("")
    .default(() => [])
    .describe(
      "Ignored files, folders or globs to copy from your checkout, relative to this file. Agents can read them. They never land.",
    ),
  checks: list(text)
    .default(() => [])
    .describe("Shell commands that every goal must pass, beside the brief's own. Only `steadyhand init` detects them."),
  guard: list(text)
    .default(() => [])
    .describe(
      "Globs of more files that define the checks, relative to this file. One that starts with ! is an exception to this list alone.",
    ),
  results: pathList("")
    .optional()
    .describe("Globs of the JUnit XML files that checks write, relative to this file. They tell which tests ran."),
  signOff: z
    .boolean("true or false, without quotes")
    .optional()
    .describe("Whether each commit gets your Signed-off-by trailer, as with git commit --signoff."),
  parallelChecks: z
    .boolean("true or false, without quotes")
    .default(false)
    .describe("Whether the checks of different goals may run at the same time."),
  roles,
  limits,
  budget,
}).meta({ title: "steadyhand.json", description: "How steadyhand sets up and proves work in this repository." });

/** For the file in `folder`, which is given from the repository's root. */
export function repoSchemaIn(folder: string): z.ZodType<RepoConfig> {
  return repoSchema.extend({ copy: pathList(folder).default(() => []), results: pathList(folder).optional() });
}

function staysInside(folder: string, written: string): boolean {
  const path = written.replaceAll("\\", "/").toLowerCase();
  const fromRoot = posix.join(folder, path);
  const isRelative = !/^(|\.|~|[a-z]:)(\/|$)/.test(posix.normalize(path));
  return isRelative && !/^\.\.?(\/|$)/.test(fromRoot) && !fromRoot.split("/").includes(".git");
}
