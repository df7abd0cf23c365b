// A check that fails only because something cannot be loaded shows less than one whose assertion fails.

import { expect, test } from "vitest";
import { isLoadError, isOtherFailure } from "../../../src/proof/results/load-errors.ts";

const lines = (text: string): string[] => text.trim().split(/\n\s*/);

const LOAD_ERRORS = lines(`
  Cannot find module './a' from 'a.test.js'
  Error: Cannot find module './a'
  TypeError [ERR_MODULE_NOT_FOUND]: Cannot find package 'a'
  Error [ERR_OTHER]: Could not find '/app/a.test.js'
  SyntaxError [ERR_OTHER]: Could not locate module a
  TypeError [ERR_PACKAGE_IMPORT_NOT_DEFINED]: Package import specifier "#a" is not defined
  Error [ERR_UNSUPPORTED_DIR_IMPORT]: Directory import '/a' is not supported
  Error: Failed to load url ./a
  No test files found, exiting with code 1
  No tests found, exiting with code 1
  ✘ [ERROR] Could not resolve "./a"
  [ERROR] No matching export in "a.js"
  npm error Missing script: "lint"
  ERR_PNPM_NO_SCRIPT  Missing script: lint
  TypeError: (0 , _a.add) is not a function
  TypeError: (0, a.add) is not a function
  TypeError: __vi_import_0__.Cart is not a constructor
  TypeError: add is not a function
  SyntaxError: The requested module './a.js' does not provide an export named 'add'
  ModuleNotFoundError: No module named 'a'
  AttributeError: module 'shop.cart' has no attribute 'add'
  ERROR: file or directory not found: test_a.py
  ERROR: not found: test_a.py::test_add
  python: can't open file 'a.py'
  /usr/bin/python3.12: No module named a
  error TS5057: Cannot find a tsconfig.json file
  error[E0425]: cannot find function
  error: no test target named it
  FAIL  example.com/a [build failed]
  ./a_test.go:10:12: undefined: Add
  a.go:10:12: package shop/a is not in std
  a.go:10:12: cart.Add undefined (type Cart has no field or method Add)
  src/a.c:10:12: fatal error: a.h: No such file or directory
  Cart.java:10: error: cannot find symbol
  sh: 1: lint: not found
  /bin/dash: 0: cannot open a.sh: No such file
  bash: line 1: ./a.sh: No such file or directory
  make: *** No rule to make target 'lint'.
  make[12]: *** No rule to make target 'lint'.
`);

const FAILURES = lines(`
  AssertionError: 1 == 2
  assert 1 == 2
  --- FAIL: TestA (0.00s)
  thread 'adds' panicked at src/lib.rs:1:1:
  1 failing
  100 failing
  Tests:       1 failed, 2 passed
  Tests  100 failed (100)
  FAILED (failures=1)
  1 failed, 2 passed in 0.1s
  ==== 100 failed in 0.1s ====
`);

test("an error of loading is known, bare or marked, and not where a line only quotes it", () => {
  const all = [...LOAD_ERRORS, "src/a.ts(1,1): error TS2305: no member", "src/a.ts:1:1 - error TS2305: no member"];
  const marked = ["", "  ", "E   ", "# ", "Exception during run: "].flatMap((mark) => all.map((line) => mark + line));
  expect(marked.filter((line) => !isLoadError(line))).toEqual([]);
  expect(LOAD_ERRORS.filter((line) => isLoadError(`it prints ${line}`) || isOtherFailure(line))).toEqual([]);
});

test("a failed assertion is known, and not where a line only quotes it", () => {
  expect(
    FAILURES.filter((line) => !isOtherFailure(line) || isLoadError(line) || isOtherFailure(`it prints ${line}`)),
  ).toEqual([]);
});

test("what only looks like either is neither", () => {
  const alike = lines(`
    TypeError: cart.add is not a function
    TypeError: add is not a function of x
    SyntaxError: Unexpected token in JSON at position 1
    ImportError: Failed to import test module: test_a
    sh: a: not found twice
    E# Cannot find module 'a'
    Cannot find # module 'a'
    0 failing
    1 failing test is expected
    Tests: 0 failed
    0 failed in 0.1s
    1 failed in time
    sh: ${"a".repeat(1000)}: not found
  `);
  expect(alike.filter((line) => isLoadError(line) || isOtherFailure(line))).toEqual([]);
});
