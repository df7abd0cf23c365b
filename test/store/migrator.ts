// A process that waits for a word from its parent, and then migrates a store to a version after this one.

import { once } from "node:events";
import { migrate } from "../../src/store/migrate.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { openSqliteDatabase } from "../../src/store/sqlite.ts";

const [path, statements] = process.argv.slice(2);
console.log("ready");
await once(process.stdin.resume(), "end");
const db = await openSqliteDatabase(path);
await migrate(db, [...MIGRATIONS, { number: MIGRATIONS.length + 1, name: "next", statements: JSON.parse(statements) }]);
await db.close();
