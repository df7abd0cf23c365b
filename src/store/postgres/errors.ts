// What PostgreSQL's errors mean for the store: which pass by themselves, and how to say the rest.

import { Failure, messageOf } from "../../core/errors.ts";

/** A connection that failed, a server that stops, starts or is full, or one that ended a stalled transaction of ours. */
const AWAY = /^(08|57P0[1-35]|53300|25P03)/;
const SOCKET = /^(ECONN|EPIPE|ETIMEDOUT|EHOST|ENET|EAI_AGAIN|ENOTFOUND|ENOENT|EADDRNOTAVAIL)/;
/** The driver gives these no code. */
const DROPPED = /connection terminated|timeout|not queryable|client was closed/i;
/** A lock that was not had in time, or a deadlock. */
const BUSY = /^(55P03|40P01|40001)/;

function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

/** STORE_UNREACHABLE and STORE_BUSY are worth another try. */
export function explain(error: unknown, name: string): unknown {
  if (error instanceof Failure || !(error instanceof Error)) return error;
  const code = codeOf(error);
  const because = `(${messageOf(error) || code})`;
  const fail = (...args: [Failure["code"], string]): Failure => new Failure(...args, { cause: error });
  const misnamed = (): Failure =>
    fail("BAD_CONFIG", `Could not connect to ${name} ${because}. Mend STEADYHAND_DATABASE_URL.`);
  if ("syscall" in error && error.syscall === "open") return misnamed(); // a certificate's or a key's file
  if (AWAY.test(code) || SOCKET.test(code) || (!code && DROPPED.test(error.message))) {
    return fail(
      "STORE_UNREACHABLE",
      `${name} does not answer ${because}. Check the server and STEADYHAND_DATABASE_URL.`,
    );
  }
  if (BUSY.test(code)) {
    return fail("STORE_BUSY", `Another client holds a lock in ${name} ${because}. pg_stat_activity shows which.`);
  }
  if (/^(28|3D000|ERR_INVALID_URL)/.test(code) || /password|SASL|SSL|certificate/i.test(`${code} ${error.message}`)) {
    return misnamed();
  }
  if (code === "53100") return fail("STORE_FULL", `Could not write ${name} ${because}. Free some space on its server.`);
  if (/^(25006|42501|3F000)/.test(code)) {
    return fail(
      "STORE_READ_ONLY",
      `Could not write ${name} ${because}. Connect to the primary, as the database's owner.`,
    );
  }
  if (code.startsWith("XX00")) return fail("STORE_DAMAGED", `${name} is damaged ${because}. Restore it from a backup.`);
  return error;
}
