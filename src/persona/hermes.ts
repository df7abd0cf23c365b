// Hermes as a target: its SOUL.md and its gateway's drop-in, then its conversations, then the gateway.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { type Answer, together, worstOf } from "../core/persona-apply.ts";
import { dropInOf, soulOf } from "../core/persona-texts.ts";
import { layoutOf } from "../harness/bounds.ts";
import { hermes as harness } from "../harness/harnesses/hermes.ts";
import { userUnitFolder } from "../system/systemd.ts";
import { gatewayBehind, type Places, settleGateway } from "./hermes-gateway.ts";
import { refreshConversations } from "./hermes-refresh.ts";
import { fileBehind, type OwnFile, putFile } from "./own-file.ts";
import { failed, type Situation, type Target } from "./target.ts";

function wantedFor({ context, config, persona, record }: Situation): Places & { own: OwnFile[] } {
  const folder = config.hermesHome ?? layoutOf(context, harness).folder;
  const soul = {
    path: join(folder, "SOUL.md"),
    text: soulOf(persona),
    mode: 0o600,
    owe: () => record.keep({ refresh: [] }),
  };
  const dropIn = {
    path: join(userUnitFolder(context.env), `${config.hermesUnit}.d`, "steadyhand-persona.conf"),
    text: dropInOf(persona, config.hermesUserVariable),
    mode: 0o644,
    owe: () => record.keep({ reloadOwed: true }),
  };
  const own = [...(config.hermesSoul ? [soul] : []), ...(config.hermesUser ? [dropIn] : [])];
  return { folder, own, files: own.map(({ path }) => path) };
}

export const hermes: Target = {
  name: "hermes",
  isOn: ({ config }) => config.hermesSoul || config.hermesUser,

  async behind(situation) {
    const wanted = wantedFor(situation);
    return [
      ...wanted.own.flatMap(fileBehind),
      ...(situation.record.now.refresh ? ["Its conversations are owed a refresh, and its gateway a restart."] : []),
      ...(await gatewayBehind(situation, wanted).catch((error: unknown) => [messageOf(error)])),
    ];
  },

  async apply(round) {
    const wanted = wantedFor(round);
    if (!existsSync(wanted.folder))
      return failed(
        `Hermes has no folder at ${wanted.folder}. Run it once, or set "persona.hermesHome" in config.json.`,
      );
    const steps: Answer[] = wanted.own.flatMap((file) => putFile(round, file) ?? []);
    if (worstOf(steps) === "failed") return together(steps);
    const refreshed = round.record.now.refresh && (await refreshConversations(round, wanted.folder));
    const refresh = refreshed ? (refreshed.state === "failed" ? "incomplete" : "complete") : "none";
    const gateway = await settleGateway(round, wanted, refresh).catch((error: unknown) => failed(messageOf(error)));
    return together([...steps, refreshed, gateway]);
  },
};
