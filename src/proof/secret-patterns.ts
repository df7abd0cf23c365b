// Finds text that has the form of a secret, such as a vendor's token or a private key, whoever's it may be.

import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export interface Suspect {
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

export async function findSuspects(content: string): Promise<Suspect[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "file", contentType: "text" },
    options: { config: CONFIG, noPhysicFilePath: true },
  });
  const linted = messages
    .filter(({ messageId }) => messageId !== "AWSAccountID")
    .map(({ ruleId, loc, range }) => ({
      line: loc.start.line,
      kind: ruleId.slice(PREFIX.length),
      text: content.slice(...range),
    }));
  const more = content
    .split("\n")
    .flatMap((row, index) =>
      Object.entries(MORE).flatMap(([kind, pattern]) =>
        (row.match(pattern) ?? []).map((text) => ({ line: index + 1, kind, text })),
      ),
    );
  return [...linted, ...more].filter(({ text }) => !HARMLESS_HOST.test(text)).sort((a, b) => a.line - b.line);
}
