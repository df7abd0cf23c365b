// What the errors of SQLite, and of the disk under it, mean for the user.

import { Failure, messageOf } from "../core/errors.ts";
import { FREE_SPACE } from "../system/disk.ts";
import { sqliteCode } from "../system/sqlite.ts";

/** An error that is none of these is given back as it is. */
export function explain(error: unknown, path: string): unknown {
  if (error instanceof Failure || !(error instanceof Error)) return error;
  const code = sqliteCode(error) || ("code" in error ? String(error.code) : "");
  const because = `(${messageOf(error)})`;
  const fail = (...args: [Failure["code"], string]): Failure => new Failure(...args, { cause: error });
  if (/^(SQLITE_BUSY|ABORT_ERR)/.test(code)) {
    return fail(
      "STORE_BUSY",
      `Another process has ${path} locked and is not moving, so nothing was written. It is probably stopped: ` +
        `find it with \`lsof ${path}\`, then continue it (\`kill -CONT <pid>\`) or end it. Either is safe.`,
    );
  }
  if (/^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE|FSYNC|TRUNCATE)|ENOSPC|EDQUOT)/.test(code)) {
    return fail("STORE_FULL", `Could not write ${path} ${because}: the disk is full or failing. ${FREE_SPACE}`);
  }
  if (/^(SQLITE_(READONLY|CANTOPEN|PERM)|EROFS|EACCES|EPERM|ENOTDIR|EEXIST)/.test(code)) {
    return fail(
      "STORE_READ_ONLY",
      `Could not open ${path} for writing ${because}. Make its folder writable, or set STEADYHAND_HOME to one that is.`,
    );
  }
  // SQLite keeps no checksums, so damage inside a row shows only when its JSON is read.
  if (/^SQLITE_(CORRUPT|NOTADB|IOERR)/.test(code) || (error instanceof SyntaxError && /JSON/.test(error.message))) {
    return fail(
      "STORE_DAMAGED",
      `${path} is damaged ${because}, and was left as it is. Restore it from a backup, try ` +
        `\`sqlite3 ${path} .recover\`, or move it away to start afresh. Your branches are not affected.`,
    );
  }
  return error;
}
