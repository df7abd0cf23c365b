// What a tab has kept of what was typed in it.

/** The names of its drafts. */
export const keptDrafts = (page) =>
  page.evaluate(() =>
    Object.keys(sessionStorage)
      .flatMap((key) => /^steadyhand\.draft\.(.*)/.exec(key)?.[1] ?? [])
      .sort(),
  );
