// Forges close an issue that a commit or a pull request names after a word such as "fixes".

const KEYWORD = String.raw`\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|reopen(?:s|ed)?)`;
const REFERENCE = String.raw`(?:[\w.-]+/[\w.-]+)?\\?[#!]\d+|GH-\d+|https?://\S+/(?:issues|pulls?)/\d+`;
const CLOSING = new RegExp(String.raw`(${KEYWORD}[\s:*_~[(<]{1,20})(${REFERENCE})`, "gi");

/** "Fixes #7" becomes "Fixes issue #7", which closes nothing, unless `isMeant` says that of "#7". */
export function withoutClosing(text: string, isMeant: (reference: string) => boolean = () => false): string {
  return text.replace(CLOSING, (whole, keyword: string, reference: string) =>
    isMeant(reference) ? whole : `${keyword}issue ${reference}`,
  );
}
