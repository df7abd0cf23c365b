// What the steps of one snapshot share. Paths that pass between them are bytes.

import type { Filters } from "../../git/filters/filters.ts";
import type { Git } from "../../git/git.ts";
import type { Listing } from "../../git/listing.ts";
import type { Mirror } from "../../git/mirror.ts";
import type { Filled, Folder } from "../folder.ts";
import type { Installed } from "../installed.ts";
import type { Layout } from "../layout.ts";

export interface Taking {
  mirror: Mirror;
  folder: Folder;
  root: string;
  /** Has the folder's private index, which starts from the base. */
  git: Git;
  base: string;
  listing: Listing;
  placed: Pick<Filled, "files" | "copied" | "filters">;
  filters: Filters;
  layout: Layout | null;
  installed: Installed | null;
  /** Those that the owner's own git has in the middle of a merge. */
  unmerged: string[];
  /** How long a git filter may take over all of its files. */
  filterMs?: number;
}
