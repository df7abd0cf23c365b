// Finds the settings of SSH that root owns. Under bubblewrap root's files seem to be nobody's, and ssh then refuses to
// start. Fedora and systemd install such a file, so setup could fetch no private dependency there.

import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import picomatch from "picomatch";

/** The text of each, by real path. `configs` are read with all that they include. */
export function settingsOwnedBy(owner: number, configs: string[], home: string): Map<string, string> {
  const [seen, found] = [new Set<string>(), new Map<string, string>()];
  const read = (path: string, folder: string): void => {
    try {
      const real = realpathSync(path);
      const stats = statSync(real);
      if (seen.has(real) || !stats.isFile()) return;
      seen.add(real);
      const text = readFileSync(real, "utf8");
      if (stats.uid === owner) found.set(real, text);
      for (const pattern of includesIn(text))
        for (const included of matching(resolve(folder, pattern.replace(/^~(?=\/)/, home)))) read(included, folder);
    } catch {} // ssh does not read it either
  };
  for (const config of configs) read(config, dirname(config));
  return found;
}

function includesIn(text: string): string[] {
  const lists = text.match(/(?<=^[ \t]*include[ \t=]+).*/gim) ?? [];
  return lists.flatMap((list) => list.match(/"[^"]*"|[^\s=]+/g) ?? []).map((word) => word.replaceAll('"', ""));
}

function matching(pattern: string): string[] {
  const [folder, matches] = [dirname(pattern), picomatch(basename(pattern))];
  try {
    return readdirSync(folder).flatMap((name) => (matches(name) ? join(folder, name) : []));
  } catch {
    return [];
  }
}
