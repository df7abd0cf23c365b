// Bundles the workspace's page, unless nothing that goes into it has changed since the last time.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const source = join(root, "web");

function fingerprint() {
  // The page may use the core's pure rules.
  const folders = [source, join(root, "src/core")];
  const files = folders.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)));
  const others = [join(root, "package-lock.json"), fileURLToPath(import.meta.url)];
  const hash = createHash("sha256");
  for (const path of [...files.sort(), ...others]) {
    if (statSync(path).isFile()) hash.update(path).update(readFileSync(path));
  }
  return hash.digest("hex");
}

export async function buildWeb(outDir) {
  const stamp = join(outDir, ".built-from");
  const wanted = fingerprint();
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;

  const [{ build }, { default: react }] = await Promise.all([import("vite"), import("@vitejs/plugin-react")]);
  // Vite would otherwise bundle React's development build when a test runner has set this.
  process.env.NODE_ENV = "production";
  await build({
    root: source,
    configFile: false,
    logLevel: "warn",
    plugins: [react()],
    build: {
      outDir,
      emptyOutDir: true,
      target: ["chrome123", "firefox124", "safari17.5"],
      // One script, so that no page needs the server in order to say that the server is away.
      chunkSizeWarningLimit: 1000,
      reportCompressedSize: false,
    },
  });
  writeFileSync(stamp, wanted);
}
