// Forges close an issue that a commit or a pull request names after a word such as "fixes", and ping each @name.

const KEYWORD = String.raw`(?<![a-z\d])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)`;
const REFERENCE = String.raw`(?:[\w.-]+/[\w.-]+)?\\?[#!]\d+|GH-\d+|https?://\S+/(?:issues|pulls?)/\d+`;
const LINK = String.raw`\[[^\]\n]{1,200}\]\((?:${REFERENCE})`;
const CLOSING = new RegExp(String.raw`(${KEYWORD}[\s:*_~[(<]{1,20}?)(${LINK}|${REFERENCE})`, "gi");

/** "Fixes #7" becomes "Fixes issue #7", which closes nothing, unless `isMeant` says that of "#7". */
export function withoutClosing(text: string, isMeant: (reference: string) => boolean = () => false): string {
  return text.replace(CLOSING, (whole, keyword: string, reference: string) =>
    isMeant(reference) ? whole : `${keyword}issue ${reference}`,
  );
}

/** It takes no room, and a forge reads no name or number across it. */
export const JOINER = "\u2060";

/** For plain text, such as a title or a commit's message. An email address stays as it is. */
export function withoutPings(text: string): string {
  return text.replace(/(?<![a-z\d])@(?=\w)/gi, `@${JOINER}`);
}
