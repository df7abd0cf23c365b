// Hermes as a target: its SOUL.md and its gateway's drop-in, then its conversations, then the gateway.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { layoutOf } from "../harness/allowed-paths.ts";
import { hermes as harness } from "../harness/harnesses/hermes.ts";
import { userUnitFolder } from "../system/systemd.ts";
import { type GatewayPaths, gatewayDifferences, settleGateway } from "./hermes-gateway.ts";
import { refreshConversations } from "./hermes-refresh.ts";
import { fileDifferences, type OwnFile, putFile } from "./own-file.ts";
import { type Answer, combineAnswers, worstOf } from "./rules/apply.ts";
import { dropInOf, soulOf } from "./rules/texts.ts";
import { failed, type Target, type TargetContext } from "./target.ts";

function wantedFor({ context, config, persona, record }: TargetContext): GatewayPaths & { own: OwnFile[] } {
  const folder = config.hermesHome ?? layoutOf(context, harness).folder;
  const soul = {
    path: join(folder, "SOUL.md"),
    text: soulOf(persona),
    mode: 0o600,
    owe: () => record.keep({ refresh: [] }),
  };
  const own: OwnFile[] = config.hermesSoul ? [soul] : [];
  const dropIn = join(userUnitFolder(context.env), `${config.hermesUnit}.d`, "steadyhand-persona.conf");
  // With no user it would set nothing, which is worth a restart only where it sets something now.
  if (config.hermesUser && (persona.user || existsSync(dropIn)))
    own.push({ path: dropIn, text: dropInOf(persona), mode: 0o644, owe: () => record.keep({ reloadOwed: true }) });
  return { folder, own, files: own.map(({ path }) => path) };
}

export const hermes: Target = {
  name: "hermes",
  isOn: ({ config }) => config.hermesSoul || config.hermesUser,

  async differences(given) {
    const wanted = wantedFor(given);
    return [
      ...wanted.own.flatMap(fileDifferences),
      ...(given.record.now.refresh ? ["Its conversations are owed a refresh, and its gateway a restart."] : []),
      ...(await gatewayDifferences(given, wanted).catch((error: unknown) => [messageOf(error)])),
    ];
  },

  async apply(round) {
    const wanted = wantedFor(round);
    if (!existsSync(wanted.folder))
      return failed(
        `Hermes has no folder at ${wanted.folder}. Run it once, or set "persona.hermesHome" in config.json.`,
      );
    const steps: Answer[] = wanted.own.flatMap((file) => putFile(round, file) ?? []);
    if (worstOf(steps) === "failed") return combineAnswers(steps);
    const refreshed = round.record.now.refresh && (await refreshConversations(round, wanted.folder));
    const refresh = refreshed ? (refreshed.state === "failed" ? "incomplete" : "complete") : "none";
    const gateway = await settleGateway(round, wanted, refresh).catch((error: unknown) => failed(messageOf(error)));
    return combineAnswers([...steps, refreshed, gateway]);
  },
};
