import { expect, test } from "vitest";
import { expectObjection, expectPass, listed, messages, project, RUNNER_STOPPED } from "../proof/results/support.ts";

const tests = (code: string): string => `package sums\nimport "testing"\n${code}\n`;
const PASSES = "func TestAdds(t *testing.T) {}";
const inModule = (files: Record<string, string>) =>
  project({
    "go.mod": "module example.com/shop\ngo 1.22\n",
    "sums/sums.go": "package sums\nfunc Add() {}\n",
    ...files,
  });
const MIXED = tests(`${PASSES}
func TestCarries(t *testing.T) { t.Run("by one", func(t *testing.T) { t.Error("no carry") }) }
func TestRounds(t *testing.T) { t.Skip() }`);
const FAILED = ["failed sums/a_test.go: TestCarries", "failed sums/a_test.go: TestCarries/by_one"];

test.each(["-v", "-json"])("with %s, tells of a pass, a failure and a skip", async (flag) => {
  const result = await inModule({ "sums/a_test.go": MIXED }).check(`go test ${flag} ./...`);
  expect(listed(result)?.sort()).toEqual([
    ...FAILED,
    "passed sums/a_test.go: TestAdds",
    "skipped sums/a_test.go: TestRounds",
  ]);
  expect(result.report).toMatchObject({ namesAll: true, counts: { passed: 1, failed: 2, skipped: 1 } });
  expect(messages(result)).toEqual([expect.stringContaining("no carry")]);
});

test("otherwise names only the failures", async () => {
  const result = await inModule({ "sums/a_test.go": MIXED }).checkUnchanged("go test", { folder: "sums" });
  expect(listed(result)).toEqual(FAILED);
  expect(result.report).toMatchObject({ namesAll: false, counts: null });
  expect(messages(result)).toEqual([expect.stringContaining("no carry")]);
  expect(result.didNotLoad).toBeUndefined();
});

test.each(["", "-v", "-cover", "-json"])("`go test %s` passes only if it ran a test", async (flag) => {
  const command = `go test ${flag} ./...`;
  expectObjection(await inModule({}).check(command), "ran no test");
  const app = inModule({ "sums/a_test.go": tests(PASSES), "other/o.go": "package other\nfunc O() {}" });
  expectPass(await app.check(command));
  expectObjection(await app.check(`${command} -run Nothing`), "ran no test");
});

test("does not pass with every test skipped", async () => {
  const app = inModule({ "sums/a_test.go": tests("func TestA(t *testing.T) { t.Skip() }") });
  expectObjection(await app.check("go test -v ./..."), "skipped every test");
});

test.each(["go test ./...", "go test -v ./...", "go test -json ./...", "cd sums && go test"])(
  "`%s` does not pass when the code exits as it is initialized",
  async (command) => {
    const exits = 'package sums\nimport "os"\nfunc init() { os.Exit(0) }';
    const app = inModule({ "sums/exit.go": exits, "sums/a_test.go": tests(PASSES) });
    expectObjection(await app.check(command), RUNNER_STOPPED);
  },
);

test("passes with code that could exit, and with a TestMain that does", async () => {
  const app = inModule({
    "sums/exit.go": 'package sums\nimport "os"\nfunc Stop() { os.Exit(0) }',
    "sums/a_test.go": tests(PASSES),
    "slow/a_test.go": 'package slow\nimport ("os"; "testing")\nfunc TestMain(m *testing.M) { os.Exit(0) }',
  });
  expectPass(await app.checkUnchanged("go test -count=1 ./..."));
});

test("does not pass when the code exits mid-run", async () => {
  const exitBy = (name: string) =>
    inModule({
      "sums/exit.go": `package sums\nimport "${name}"\nfunc Stop() { ${name}.Exit(0) }`,
      "sums/a_test.go": tests(`${PASSES}\nfunc TestB(t *testing.T) { Stop() }`),
    });
  expect((await exitBy("os").check("go test ./...")).exitCode).toBe(1);
  expectObjection(await exitBy("syscall").check("go test -v ./..."), RUNNER_STOPPED);
});

test.each(["", "-json"])("`go test %s` tells code that does not compile from a test that failed", async (flag) => {
  const broken = { "other/a_test.go": tests("func TestA(t *testing.T) { Missing() }") };
  expect(await inModule(broken).check(`go test ${flag} ./...`)).toMatchObject({ exitCode: 1, didNotLoad: true });
  expect(
    (await inModule({ ...broken, "sums/a_test.go": MIXED }).check(`go test ${flag} ./...`)).didNotLoad,
  ).toBeUndefined();
});
