// Tells whether an install holds a copy of the repository's own source, which the next commit would leave out of date.

import { basename, join } from "node:path";
import * as z from "zod";
import type { Listing } from "../git/listing.ts";
import { readIfThere } from "../system/files.ts";
import { isFolderStamp, type Stamped } from "./compact-inventory.ts";
import { parseRecord } from "./folder.ts";

const specsSchema = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  dependencies: specsSchema,
  devDependencies: specsSchema,
  optionalDependencies: specsSchema,
  resolutions: specsSchema,
});

/** A folder on disk. An archive does not count, since the lock file has its digest. */
const LOCAL_FOLDER = /^(file:|\.\.?(\/|$))(?!.*\.(tgz|tar|tar\.gz)$)/;
const NAME_AT_END = /(@[^/]+\/)?[^/]+$/;

/** `created` has the paths that the install made, with their stamps. `entries` are the commit's. */
export async function holdsCopyOfSource(root: string, created: Stamped[], entries: Listing): Promise<boolean> {
  const copied = (await localPackages(root, entries)).map((name) => `/node_modules/${name}`);
  for (const [path, stamp] of created) {
    // npm links a local package, unless `install-links` is set. Yarn copies it, and pnpm names the copy that it made.
    if (copied.some((end) => `/${path}`.endsWith(end)) && isFolderStamp(stamp)) return true;
    // With Plug'n'Play, Yarn's copy is an archive in its cache.
    if (copied.length > 0 && /(^|\/)\.pnp\.c?js$/.test(path)) return true;
    if (/\/\.pnpm\/([^/]*@)?file\+[^/]*$/.test(path)) return true;
    if (path.endsWith(".dist-info/direct_url.json") && (await wasBuiltFromFolder(join(root, path)))) return true;
  }
  return false;
}

/** The names of those that any `package.json` takes from a folder. */
async function localPackages(root: string, entries: Listing): Promise<string[]> {
  const names: string[] = [];
  for (const path of [...entries.keys()].filter((path) => basename(path) === "package.json")) {
    const text = (await readIfThere(join(root, path)).catch(() => null)) ?? "";
    const sections = Object.values(parseRecord(manifestSchema, text.trimStart()) ?? {});
    for (const [key, spec] of sections.flatMap((section) => Object.entries(section))) {
      if (LOCAL_FOLDER.test(String(spec))) names.push(NAME_AT_END.exec(key)?.[0] ?? key);
    }
  }
  return names;
}

/** Python records where each package came from. An editable one only points to its folder. */
async function wasBuiltFromFolder(record: string): Promise<boolean> {
  const origin = (await readIfThere(record)) ?? "";
  return origin.includes('"dir_info"') && !/"editable":\s*true/.test(origin);
}
