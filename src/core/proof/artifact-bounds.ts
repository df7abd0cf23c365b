// How many artifacts are kept, and how large they may be.

export const MB = 1_000_000;

/** `files` and `together` are for one run of a check, or for one report. Sizes are in bytes. */
export const MOST = { files: 20, file: 5 * MB, together: 20 * MB, plan: 200 * MB, name: 200 };
