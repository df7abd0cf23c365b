import { describe, expect, test } from "vitest";
import {
  expectObjection,
  expectPass,
  listed,
  messages,
  project,
  RUNNER_STOPPED,
  SCRIPT_ENDED,
} from "../proof/results/support.ts";

const suite = (body: string, top = ""): string => `import unittest\n${top}\nclass Sums(unittest.TestCase):\n${body}\n`;
const PASSES = "  def test_adds(self): pass";
const MIXED = suite(`${PASSES}
  def test_carries(self): self.assertTrue(False, "no carry")
  @unittest.skip("later")
  def test_rounds(self): pass`);
const RESULTS = [
  "passed tests/test_a.py: Sums > test_adds",
  "failed tests/test_a.py: Sums > test_carries",
  "skipped tests/test_a.py: Sums > test_rounds",
];
const withTests = (code: string, more: Record<string, string> = {}) =>
  project({ "tests/__init__.py": "", "tests/test_a.py": code, ...more });

describe.each(["pytest --tb=short", "python3 -m unittest"])("%s", (command) => {
  test("tells of a pass, a failure and a skip", async () => {
    const result = await withTests(MIXED).checkUnchanged(command);
    expect(listed(result)).toEqual(RESULTS);
    expect(messages(result)).toEqual([expect.stringMatching(/^AssertionError: .*no carry/)]);
    expect(result.didNotLoad).toBeUndefined();
  });

  test("counts a test with subtests once", async () => {
    const body = "  def test_all(self):\n    for n in range(3):\n      with self.subTest(n): self.assertLess(n, 1)";
    expect(listed(await withTests(suite(body)).check(command))).toEqual(["failed tests/test_a.py: Sums > test_all"]);
  });

  test("counts two invocations, and not the runner that a test starts", async () => {
    const body = `  def test_outer(self):
    assert subprocess.run([sys.executable, "-m", "unittest", "inner"]).returncode == 1
    assert not unittest.main("inner", argv=["x"], exit=False).result.wasSuccessful()`;
    const app = withTests(suite(body, "import subprocess, sys"), { "inner.py": MIXED });
    const result = await app.check(`${command} && ${command}`);
    expectPass(result);
    expect(listed(result)).toEqual(Array(2).fill("passed tests/test_a.py: Sums > test_outer"));
  });

  test("does not pass with every test skipped", async () => {
    expectObjection(await withTests(suite(`  @unittest.skip("")\n${PASSES}`)).check(command), "skipped every test");
  });

  test.each([
    ["at import", suite(PASSES, "import lib")],
    ["mid-run", suite(`${PASSES}\n  def test_b(self): import lib`)],
  ])("does not pass when the code exits %s", async (_, code) => {
    const app = withTests(code, { "lib.py": "import os\nos._exit(0)", "check.sh": `${command} > log` });
    expectObjection(await app.check("sh check.sh"), RUNNER_STOPPED);
    expectObjection(await app.check(`PYTHONPATH=. ${command}`), RUNNER_STOPPED);
  });

  test("tells a file that did not load from a test that failed", async () => {
    const broken = suite(PASSES, "from os import nothing");
    const result = await withTests(broken).checkUnchanged(command);
    expect(result.didNotLoad).toBe(true);
    expect(listed(result)).toEqual([]);
    const keepGoing = command.startsWith("pytest") ? " --continue-on-collection-errors" : "";
    expect(
      (await withTests(broken, { "tests/test_b.py": MIXED }).check(command + keepGoing)).didNotLoad,
    ).toBeUndefined();
    expect((await withTests(MIXED).check(`${command} tests/test_missing.py`)).didNotLoad).toBe(true);
  });

  test("is not disturbed by a command that sets PYTHONPATH, or builds on it", async () => {
    const app = withTests(suite(PASSES, "import lib"), {
      "src/lib.py": "",
      Makefile: `export PYTHONPATH ?= src\ntest:\n\t${command}\n`,
    });
    for (const one of [`PYTHONPATH=src ${command}`, `PYTHONPATH=\${PYTHONPATH:-src} ${command}`, "make test"]) {
      const result = await app.check(one);
      expectPass(result);
      expect(result.report).toBeUndefined();
    }
  });

  test("is no test run with --help", async () => {
    const result = await withTests(MIXED).check(`${command} --help`);
    expectPass(result);
    expect(result.report).toBeUndefined();
  });
});

test("pytest keeps the project's own JUnit file, and no test is counted twice", async () => {
  const app = withTests(MIXED, { "pytest.ini": "[pytest]\naddopts = --junitxml=out/j.xml -q" });
  expect(listed(await app.check("pytest", { results: ["out/*.xml"] }))).toEqual(RESULTS);
  const fromFile = await app.check("PYTHONPATH=. pytest", { results: ["out/*.xml"] });
  expect(fromFile.report?.counts).toEqual({ passed: 1, failed: 1, skipped: 1 });
});

test("pytest names parameters alike in every checkout, and files from the root", async () => {
  const code = 'import pytest\n@pytest.mark.parametrize("p", [__file__, "a::b"])\ndef test_reads(p): pass';
  expect(listed(await project({ "api/test_a.py": code }).check("pytest", { folder: "api" }))).toEqual([
    "passed api/test_a.py: test_reads[api/test_a.py]",
    "passed api/test_a.py: test_reads[a::b]",
  ]);
});

test.each([
  ["test_a.py", "import pytest\ndef test_a(): pass\ndef test_b(): pytest.exit('bye', 0)"],
  ["conftest.py", "import sys\nsys.exit(0)"],
])("pytest does not pass when %s stops it", async (file, code) => {
  expectObjection(await project({ [file]: code }).check("pytest > log"), RUNNER_STOPPED);
});

test("unittest tells of a script's tests under the project's own runner", async () => {
  const own = `class Quiet:
  def run(self, tests):
    result = unittest.TestResult()
    result.startTestRun(); tests(result); result.stopTestRun()
    return result
unittest.main(testRunner=Quiet())`;
  expect(listed(await withTests(MIXED + own).checkUnchanged("python3 tests/test_a.py"))).toEqual(RESULTS);
});

test("the project's own sitecustomize still runs, and the hooks are not on the path", async () => {
  const app = withTests(suite(PASSES), { "site/sitecustomize.py": "print('mine')" });
  const show = 'python3 -c "import sys, sitecustomize; print(sys.path, sitecustomize.__file__)"';
  const result = await app.checkUnchanged(`${show} && python3 -m unittest`, {
    env: { PYTHONPATH: `${app.root}/site` },
  });
  expect(result.output).toMatch(/^mine\n/);
  expect(result.report?.counts?.passed).toBe(1);
});

test("a test can mock and pickle the functions that end a process", async () => {
  const code = `import os, pickle, sys
from unittest import mock
def test_exits():
  for name, real in [("sys.exit", sys.exit), ("os._exit", os._exit)]:
    assert pickle.loads(pickle.dumps(real)) is real
    with mock.patch(name, autospec=True): pass`;
  expectPass(await project({ "test_exits.py": code }).checkUnchanged("pytest -q"));
  const script =
    "import os, pickle, sys\nassert pickle.loads(pickle.dumps([sys.exit, os._exit])) == [sys.exit, os._exit]";
  expectPass(await project({ "test_a.py": script }).checkUnchanged("python3 test_a.py"));
});

describe("a plain script", () => {
  test.each(["import sys; sys.exit(0)", "import os; os._exit(0)", "raise SystemExit", "exit()"])(
    "does not pass when the code under test does `%s`",
    async (exit) => {
      const app = project({
        "at_import.py": exit,
        "lib.py": `def add():\n  ${exit}`,
        "test_a.py": "import at_import\nassert False\nexit(1)",
        "check.py": "import lib\nassert lib.add() == 2",
      });
      for (const command of ["python3 test_a.py", "python3 check.py", 'python3 -c "import lib; assert lib.add()"']) {
        expectObjection(await app.checkUnchanged(command), SCRIPT_ENDED);
      }
    },
  );

  test.each([
    ["reaches its end", "test_a.py", "assert True"],
    ["exits itself", "test_a.py", "import sys\ndef main(): return 0\nsys.exit(main())"],
    ["raises SystemExit itself", "test_a.py", "def main(): raise SystemExit(0)\nmain()"],
    ["catches the exit", "test_a.py", "import lib\ntry: lib.stop()\nexcept SystemExit: pass"],
    ["is a program under test", "cli.py", "import lib\ndef main():\n  assert lib\n  lib.stop()\nmain()"],
    ["exits through a library", "test_a.py", "import argparse\nargparse.ArgumentParser().parse_args(['-h'])"],
    ["starts one that exits", "test_a.py", "import os\nassert os.system('python3 tests/exits.py') == 0"],
  ])("passes when it %s", async (_, file, code) => {
    const others = {
      "lib.py": "import sys\ndef stop(): sys.exit(0)",
      "tests/exits.py": "import sys\nsys.path.append('.')\nimport lib\nlib.stop()",
    };
    expectPass(await project({ [file]: code, ...others }).checkUnchanged(`python3 ${file}`));
  });

  test("prints the traceback of an exit as it would have", async () => {
    const code = "import sys, traceback\ntry: sys.exit(3)\nexcept SystemExit: traceback.print_exc()";
    expect((await project({ "a.py": code }).checkUnchanged("python3 a.py")).output).toContain("SystemExit: 3");
  });

  test.each(["python3 missing.py", "python3 -c 'import missing'", "python3 -m missing"])(
    "%s did not load",
    async (command) => {
      expect((await project({}).checkUnchanged(command)).didNotLoad).toBe(true);
    },
  );
});
