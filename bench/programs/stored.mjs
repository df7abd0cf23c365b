// Prints how many characters of transcript a store holds.

import { openSqlite } from "../../src/system/sqlite.ts";

const db = openSqlite(process.argv[2], {});
console.log(db.prepare("select sum(length(text)) from transcripts").pluck().get());
