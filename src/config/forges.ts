// The parts of config.json that say which forges there are, and which labels `serve` works.

import * as z from "zod";
import { isWebAddress } from "./notify.ts";
import { count, list, object, string, text } from "./values.ts";

export type ForgeConfig = z.infer<typeof forge>;

const forge = object({
  kind: z
    .enum(["github", "gitea"], "one of github, gitea")
    .describe("github for GitHub Enterprise, gitea for Forgejo too."),
  apiUrl: string
    .refine(isWebAddress, "an address that starts with https:// or http://")
    .optional()
    .describe("The address of its API. Default: /api/v3 on that host for github, and /api/v1 for gitea."),
  tokenEnv: string
    .regex(/^[A-Za-z_]\w*$/, 'the name of a variable, such as "FORGE_TOKEN", without a $')
    .optional()
    .describe(
      "The name of the variable that holds your token. Default: what gh uses for github, and GITEA_TOKEN for gitea.",
    ),
  maintainers: list(text)
    .optional()
    .describe(
      "For gitea: accounts that have write access. It counts only where your token is not told whether they do.",
    ),
  pollSeconds: count
    .optional()
    .describe("How often it is asked what has changed. Default: 30 for github, 10 for gitea."),
});

export const forges = z
  .record(string, forge, "an object in braces, with a host for each forge")
  .optional()
  .describe("Forges by the host of a repository's remote, with its port. github.com needs no entry.");

export const queues = list(
  object({
    repo: string
      .regex(/^~?\/[^\0]*$/, 'the whole path of a repository, such as "~/code/shop"')
      .describe("Your clone of the repository. It may be a package's folder."),
    label: text.describe("The label that starts work on an issue."),
  }),
)
  .optional()
  .describe("Labels whose issues `steadyhand serve` takes to pull requests.");
