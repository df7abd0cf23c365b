// Finds the browser that the page's tests and benchmark drive.

import which from "which";

const NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

export function chromiumPath() {
  const path = process.env.CHROMIUM || NAMES.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!path) throw new Error("The page's tests need Chromium. Put it on PATH, or set CHROMIUM to its program.");
  return path;
}
