// doctor's check of each agent: that it starts, and what is known of its login. No model is called.

import { type Agent, chooseRoles, notFound } from "../../agents/catalog.ts";
import { findProgram } from "../../agents/install.ts";
import { loginOf } from "../../agents/login.ts";
import type { Context } from "../../app/process/context.ts";
import { environmentForOthers, hostFor } from "../../app/process/host.ts";
import { loadHomeConfig } from "../../config/load.ts";
import { describeCandidate } from "../../core/capacity/waits.ts";
import { messageOf } from "../../core/errors.ts";
import { createMasker } from "../../system/secrets/masking.ts";
import { agentSecrets, type Host } from "../../worker/host.ts";
import { candidateFor } from "../../worker/logins/choose-agent.ts";
import { ensureGateway } from "../../worker/shared-gateway.ts";
import { openConfined, withScratchWorkplace } from "../../worker/turns/launch.ts";
import { type Finding, failure, ok, warning } from "./finding.ts";
import { withStore } from "./machine.ts";

const START_SECONDS = 60;

export function checkAgents(context: Context): Promise<Finding[]> {
  return withStore(context, async (store) => {
    const host = { ...hostFor(context, store), env: environmentForOthers(context) };
    const config = loadHomeConfig(context.home);
    const listed = host.agents.filter(({ name, found }) => found || Object.hasOwn(config.agents, name));
    if (listed.every(({ found }) => found)) chooseRoles(host.agents, config.roles); // with no owner, it says how to get one
    return Promise.all(listed.map((agent) => checkAgent(host, agent)));
  });
}

async function checkAgent(host: Host, agent: Agent): Promise<Finding> {
  const { name, preset, config } = agent;
  const test = `\`steadyhand agents test ${name}\``;
  if (!agent.found) return failure(`${name} was not found.`, notFound(agent).message);
  const seen = await candidateFor(host, name, 0);
  if (seen.admission.kind === "ask") return failure(`${name} cannot take turns.`, describeCandidate(seen));
  const program = findProgram(agent, host.home, host.env);
  if (!program) return ok(`${name} gets its adapter on first use. ${test} installs it and tries its login.`);

  const request = { agent, env: host.env, systemPrompt: "", tools: null, resume: null };
  const { signal } = new AbortController();
  const refusal = await ensureGateway(host, agent, signal).catch((error: unknown) => messageOf(error));
  if (refusal) return failure(`${name} cannot take turns.`, createMasker(agentSecrets(host)).clean(refusal));
  const opened = await withScratchWorkplace(async (place) => {
    const launch = { ...request, ...place, startSeconds: START_SECONDS, signal };
    const opening = await openConfined({ ...host, holder: `doctor${process.pid}` }, program, launch);
    if ("session" in opening) await opening.session.close();
    return opening;
  });
  if ("outcome" in opened) {
    const said =
      opened.outcome.kind === "failed"
        ? createMasker(agentSecrets(host)).clean(opened.outcome.message)
        : `${name} did not start.`;
    return failure(said, `Mend that, or its entry in config.json, and run ${test}.`);
  }
  if (seen.admission.kind === "wait")
    return warning(describeCandidate(seen), "Nothing: plans wait for it. `steadyhand agents` says until when.");
  const login = loginOf(agent, host.env);
  const { at } = await host.store.logins.capacity(login.id);
  if (at !== null) return ok(`${name} starts, and its login worked when it was last used.`);
  const hasKey = preset?.login.variables.some((variable) => config.env?.[variable] ?? host.env[variable]);
  if (!preset || hasKey || login.stamp() !== "")
    return ok(`${name} starts. Its login has not been tried: ${test} does.`);
  return warning(
    `${name} starts, but no login file or key was found.`,
    `Sign in with \`${login.signIn}\`, or run ${test} if it uses a keychain.`,
  );
}
