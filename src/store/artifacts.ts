// The content of a plan's artifacts. It is in the store, so that every machine has it. Equal files are stored once.

import { MOST } from "../core/proof/artifact-bounds.ts";
import { leaveOut } from "../core/proof/artifacts.ts";
import type { Artifacts } from "../core/proof/state.ts";
import type { Database, Sql } from "./database.ts";

type Contents = ReadonlyMap<string, Uint8Array>;

export class ArtifactStore {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns what was kept. It needs no lease, since a file means nothing until a fenced write names it. */
  add(plan: string, artifacts: Artifacts, contents: Contents): Promise<Artifacts> {
    return this.#db.write((sql) => keepArtifacts(sql, plan, artifacts, contents), { plan });
  }

  /** Null if there is none. */
  async read(plan: string, id: string): Promise<Buffer | null> {
    const row = await this.#db.read((sql) =>
      sql.selectFrom("artifacts").select("data").where("plan_id", "=", plan).where("id", "=", id).executeTakeFirst(),
    );
    return row ? Buffer.from(row.data, "base64") : null;
  }

  /** The size of each, by id. */
  sizes(plan: string): Promise<Map<string, number>> {
    return this.#db.read((sql) => sizesOf(sql, plan));
  }

  /** Removes nothing, and returns false, if the plan has changed since `revision`: it may name one of them by now. */
  remove(plan: string, revision: number, ids: readonly string[]): Promise<boolean> {
    return this.#db.write(
      async (sql) => {
        const head = await sql.selectFrom("plans").select("revision").where("id", "=", plan).executeTakeFirst();
        if (head?.revision !== revision) return false;
        for (const id of ids)
          await sql.deleteFrom("artifacts").where("plan_id", "=", plan).where("id", "=", id).execute();
        return true;
      },
      { plan },
    );
  }
}

/** Returns `artifacts`, with those that the plan has no room for left out. */
export async function keepArtifacts(
  sql: Sql,
  plan: string,
  artifacts: Artifacts,
  contents: Contents,
): Promise<Artifacts> {
  const sizes = await sizesOf(sql, plan);
  let room = [...sizes.values()].reduce((left, bytes) => left - bytes, MOST.plan);
  const kept: Artifacts = { ...artifacts, files: [], leftOut: [...artifacts.leftOut] };
  for (const file of artifacts.files) {
    const content = contents.get(file.id);
    if (content && !sizes.has(file.id) && content.length <= room) {
      await insertArtifact(sql, plan, file.id, content);
      sizes.set(file.id, content.length);
      room -= content.length;
    }
    if (sizes.has(file.id)) kept.files.push(file);
    else leaveOut(kept, file.name, "no_room");
  }
  return kept;
}

export async function insertArtifact(sql: Sql, plan: string, id: string, content: Uint8Array): Promise<void> {
  const data = Buffer.from(content).toString("base64");
  await sql.insertInto("artifacts").values({ plan_id: plan, id, bytes: content.length, data }).execute();
}

async function sizesOf(sql: Sql, plan: string): Promise<Map<string, number>> {
  const rows = await sql.selectFrom("artifacts").select(["id", "bytes"]).where("plan_id", "=", plan).execute();
  return new Map(rows.map(({ id, bytes }) => [id, bytes]));
}
