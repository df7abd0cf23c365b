// Finds text that has the form of a secret, such as a vendor's token or a private key, whoever's it may be.

import { setImmediate } from "node:timers/promises";
import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export interface PossibleSecret {
  line: number;
  /** Such as "github", after the rule that matched. */
  kind: string;
  text: string;
}

const PREFIX = "@secretlint/secretlint-rule-";
/** Without the rule that obeys `secretlint-disable` comments, which an owner could write as easily as the secret. */
const CONFIG = {
  rules: rules
    .filter(({ meta }) => meta.id !== `${PREFIX}filter-comments`)
    .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } })),
};
/** The preset has no rule for these. */
const MORE = { stripe: /\b[sr]k_live_[0-9A-Za-z]{20,}/g, google: /\bAIza[\w-]{35}\b/g };
/** A password for a host that nobody else can reach: this machine, a container's name, or an example. */
const HARMLESS_HOST =
  /:\/\/.*@(?:[\w-]+|127\.0\.0\.1|(?:[\w.-]+\.)?example\.\w+|[\w.-]+\.(?:test|invalid|localhost|example))(?![\w.-])/;

const PLACEHOLDER = /:\/\/[^@]*:(?:<[^@]*>|\{[^@]*\}|%s)@/;
/** In characters. Secretlint's time grows with the square of its finds, so it gets a piece at a time. */
const PIECE = 16_000;
/** Each piece runs on into the next by this much, which holds a private key. */
const OVERLAP = 8000;

export async function findSuspects(content: string): Promise<PossibleSecret[]> {
  const suspects: PossibleSecret[] = [];
  let linesBefore = 0;
  for (let start = 0; start < content.length; start += PIECE) {
    for (const { at, line, ...suspect } of await findInPiece(content.slice(start, start + PIECE + OVERLAP))) {
      if (at < PIECE) suspects.push({ ...suspect, line: linesBefore + line });
    }
    linesBefore += content.slice(start, start + PIECE).split("\n").length - 1;
    await setImmediate(); // leases must be renewed meanwhile
  }
  return suspects;
}

async function findInPiece(content: string): Promise<(PossibleSecret & { at: number })[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "file", contentType: "text" },
    options: { config: CONFIG, noPhysicFilePath: true },
  });
  const linted = messages
    .filter(({ messageId }) => messageId !== "AWSAccountID")
    .map(({ ruleId, loc, range }) => ({
      at: range[0],
      line: loc.start.line,
      kind: ruleId.slice(PREFIX.length),
      text: content.slice(...range),
    }));
  const lineAt = (at: number): number => content.slice(0, at).split("\n").length;
  const more = Object.entries(MORE).flatMap(([kind, pattern]) =>
    [...content.matchAll(pattern)].map(({ 0: text, index: at }) => ({ at, line: lineAt(at), kind, text })),
  );
  return [...linted, ...more]
    .filter(({ text }) => !HARMLESS_HOST.test(text) && !PLACEHOLDER.test(text))
    .sort((a, b) => a.at - b.at);
}
