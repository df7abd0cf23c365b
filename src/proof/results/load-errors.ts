// Tells from a line of output whether something could not be found, loaded or compiled, or failed in another way.

const LONGEST_LINE = 1000;

const LOAD_ERRORS = [
  // Node, and the runners and bundlers on it
  /^(?:\w*Error(?: \[\w+\])?: )?(?:Cannot find (?:module|package) |Could not find '|Could not locate module )/,
  /^\w*Error \[ERR_(?:MODULE_NOT_FOUND|PACKAGE_PATH_NOT_EXPORTED|PACKAGE_IMPORT_NOT_DEFINED|UNSUPPORTED_DIR_IMPORT)\]/,
  /^(?:Error: )?(?:Failed to (?:load url|resolve import|resolve entry) |Transform failed|No test files found)/,
  /^No tests found, exiting with code 1/,
  /^(?:✘ )?\[ERROR\] (?:Could not resolve|No matching export)/,
  /^(?:npm (?:error|ERR!) |ERR_PNPM_NO_SCRIPT +)Missing script/,
  // What calling a missing export gives, once imports have been turned into `require`
  /^TypeError: (?:\(0 ?, [\w$.]+\)|(?:__vi\w+\.)?[\w$]+) is not a (?:function|constructor)$/,
  // JavaScript and Python
  /^(?:Syntax|Indentation|Tab)Error: (?!.*\bJSON\b)/,
  // Python
  /^(?:ModuleNotFound|Import)Error: (?!Failed to import test module)/,
  /^AttributeError: module '[\w.]+' has no attribute /,
  /^ERROR: (?:file or directory )?not found: /,
  /^\S*python[\d.]*: (?:can't open file|No module named) /,
  // Compilers: tsc, rustc, Go, C and Java
  /^(?:\S.*[:-] )?error TS\d+: /,
  /^error(?:\[E\d+\]: |: (?:could not compile|no (?:test|bin|example) target named) )/,
  /^FAIL\s+\S+ \[(?:build|setup) failed\]/,
  /^\S+\.go:\d+:\d+: (?:undefined: |syntax error|no required module|package \S+ is not in |.* undefined \(type )/,
  /^\S+\.(?:c|cc|cpp|h|hpp|java):\d+(?::\d+)?: (?:fatal )?error: /,
  // Shells and make
  /^(?:\S*\/)?(?:ba|da|z)?sh: .*(?:not found|cannot open .*No such file|No such file or directory)$/,
  /^make(?:\[\d+\])?: \*\*\* No rule to make target /,
];

const OTHER_FAILURES = [
  /^(?:AssertionError\b|assert |--- FAIL: |thread '.*panicked at )/,
  /^(?:[1-9]\d* failing$|Tests:? .*\b[1-9]\d* failed|FAILED \(failures=|(?:=+ )?[1-9]\d* failed\b.* in \d)/,
];

/** Without its indentation, or the mark that pytest, Mocha or TAP puts before an error. */
function bare(line: string): string {
  const start = line.slice(0, LONGEST_LINE).trim();
  return start.replace(/^(?:E +|# |Exception during run: )/, "");
}

export function isLoadError(line: string): boolean {
  const text = bare(line);
  return LOAD_ERRORS.some((pattern) => pattern.test(text));
}

/** Whether the line shows that an assertion or a test failed. */
export function isOtherFailure(line: string): boolean {
  const text = bare(line);
  return OTHER_FAILURES.some((pattern) => pattern.test(text));
}
