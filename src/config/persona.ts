// The part of config.json that says which files and services follow the persona.

import * as z from "zod";
import { SYSTEMCTL_SECONDS } from "../system/systemd.ts";
import { count, object, string, text } from "./values.ts";

const off = z.boolean("true or false, without quotes").default(false);
const unit = string.regex(/^\w[\w:.@-]*\.service$/, 'the name of a user unit, such as "t3code.service"');

export const persona = object({
  harnesses: off.describe("Adds the persona to steadyhand's block in each installed harness."),
  hermesSoul: off.describe("Writes Hermes's SOUL.md, refreshes its conversations, and restarts its gateway when idle."),
  hermesUser: off.describe("Tells `t3` in Hermes's gateway for whom it acts, through a systemd drop-in."),
  t3: off.describe("Names the assistant in T3 Code, and restarts it for that when it has no unfinished run."),
  hermesHome: string
    .regex(/^\//, "an absolute path")
    .optional()
    .describe("Hermes's folder. Unset: HERMES_HOME, or ~/.hermes."),
  hermesUnit: unit.default("hermes-gateway.service").describe("The systemd user unit of Hermes's gateway."),
  t3Unit: unit.default("t3code.service").describe("The systemd user unit of T3 Code."),
  t3Instance: text.optional().describe("The id of the provider instance to name. Unset: the one that runs `hermes`."),
  answerSeconds: count.default(30).describe("How long hermes, its gateway or t3 may take to answer."),
  systemctlSeconds: count.default(SYSTEMCTL_SECONDS).describe("How long one systemctl command may take."),
});

export type PersonaConfig = z.infer<typeof persona>;
