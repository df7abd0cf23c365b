// What harnesses start: a script at a path that never changes, which runs our copy of steadyhand.

import { join } from "node:path";
import { shellWord } from "../core/words.ts";
import { markOf } from "./app-copy.ts";
import type { WantedFile } from "./manifest.ts";

/** As shell words. The Node that ran the install may be gone after an upgrade. */
export function nodesToTry(node: string): string {
  return `${shellWord(node)} "$(command -v node)" /opt/homebrew/bin/node /usr/local/bin/node /usr/bin/node`;
}

export function launcherPath(home: string): string {
  return join(home, "bin", "steadyhand");
}

export function hookCommand(home: string, harness: string): string {
  return `${shellWord(launcherPath(home))} hook ${harness}`;
}

export function launcherFile(home: string, app: string, node: string): WantedFile {
  const text = `#!/bin/sh
# Written by \`steadyhand install\`. Harnesses start steadyhand through this file.
STEADYHAND_HOME=${shellWord(home)}
${markOf(home, app)}
export STEADYHAND_HOME STEADYHAND_COPY
cli="$STEADYHAND_HOME"/app/${shellWord(app)}/dist/cli.js

# With nothing claimed a hook has nothing to do, and need not start Node to find that out.
if [ "$1" = hook ] && [ -z "$STEADYHAND_HOOK_PROBE" ]; then
  for claim in "$STEADYHAND_HOME"/claims/*; do break; done
  if [ ! -e "$claim" ]; then
    cat > /dev/null
    exit 0
  fi
fi

for node in ${nodesToTry(node)}; do
  [ -x "$node" ] && [ -f "$cli" ] && exec "$node" "$cli" "$@"
done
echo "steadyhand: Node or $cli is missing. Run steadyhand install again." >&2
[ "$1" = hook ]
`;
  return { path: launcherPath(home), text, mode: 0o755 };
}
