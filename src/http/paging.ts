// Lists, a page at a time.

import * as z from "zod";
import { Failure } from "../core/errors.ts";
import type { List } from "./shapes.ts";

export const PAGING = z.object({
  cursor: z.string().optional().describe("The `next` of the page before."),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});

/** A page of things that are known by their ids. The cursor is the last id, so what is added meanwhile shifts nothing. */
export async function pageOf<T>(
  ids: string[],
  { cursor, limit }: z.infer<typeof PAGING>,
  load: (id: string) => Promise<T>,
): Promise<List<T>> {
  const from = cursor === undefined ? 0 : ids.indexOf(cursor) + 1;
  if (cursor !== undefined && from === 0)
    throw new Failure("BAD_USAGE", "That cursor is not of this list. Start again without it.");
  const page = ids.slice(from, from + limit);
  return { items: await Promise.all(page.map(load)), next: from + limit < ids.length ? (page.at(-1) ?? null) : null };
}
