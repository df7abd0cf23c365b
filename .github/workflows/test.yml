name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - name: Install bubblewrap, and a file system that folds case
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap python3-fusepy fuse3
          # Ubuntu otherwise refuses bubblewrap its namespaces, and the tests would run unconfined.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # Where confinement does not work, the demo and the tests go on without it, and would pass.
      - name: Run the demo, which must be confined
        shell: bash
        run: |
          npm run demo 2>&1 | tee "$RUNNER_TEMP/demo.txt"
          grep -q 'Confined by' "$RUNNER_TEMP/demo.txt"
      - run: npm run lint
      # The tests that need /proc, bubblewrap or systemd are in the other suites, which .ci/run runs on Linux.
      - name: Run the quick suite
        run: npm test
      - name: Test what is particular to macOS
        if: ${{ !cancelled() }}
        run: npx vitest run --project long test/macos
