// A preload that shifts Date by the milliseconds in $CLOCK_FILE, so that a test can move a running process's time.

import { readFileSync } from "node:fs";

const file = process.env.CLOCK_FILE;
const RealDate = Date;
const now = () => RealDate.now() + Number(readFileSync(file, "utf8"));

globalThis.Date = new Proxy(RealDate, {
  construct: (_, args, target) => Reflect.construct(RealDate, args.length > 0 ? args : [now()], target),
  get: (_, key) => (key === "now" ? now : RealDate[key]),
});
