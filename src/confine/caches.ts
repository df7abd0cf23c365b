// Where package managers and compilers keep what they download and build. Confined programs share these with the user.

/** Written like the paths of credentials. None holds the user's settings, or programs that are on their PATH. */
export const CACHES = [
  "$XDG_CACHE_HOME",
  "Library/Caches",
  ".npm",
  "$npm_config_cache",
  "$NPM_CONFIG_CACHE",
  "$XDG_DATA_HOME/pnpm/store",
  "$PNPM_HOME/store",
  "Library/pnpm/store",
  ".pnpm-store",
  ".yarn/berry",
  "$YARN_CACHE_FOLDER",
  ".bun/install/cache",
  "$CARGO_HOME/registry",
  "$CARGO_HOME/git",
  "$PIP_CACHE_DIR",
  "$UV_CACHE_DIR",
  "$XDG_DATA_HOME/uv/python",
  "$GOPATH/pkg",
  "$GOMODCACHE",
  "$GOCACHE",
  ".m2/repository",
  ".m2/wrapper",
  ...["caches", "wrapper", "daemon", "native", "jdks", ".tmp"].map((name) => `$GRADLE_USER_HOME/${name}`),
  ".nuget/packages",
  ".ccache",
];

/** Environments of the user's own that lie among those caches. A confined program gets others in their place. */
export const ENVIRONMENTS_IN_CACHES = ["$XDG_CACHE_HOME/pypoetry/virtualenvs", "$XDG_CACHE_HOME/pre-commit"];

/** Files by which two runs of a package manager keep out of each other's way. */
export const CACHE_LOCKS = ["$CARGO_HOME/.package-cache", "$CARGO_HOME/.package-cache-mutate"];
