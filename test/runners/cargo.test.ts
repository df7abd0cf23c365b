import { expect, test } from "vitest";
import { expectObjection, expectPass, listed, messages, project, RUNNER_STOPPED } from "../proof/results/support.ts";

const manifest = (name: string): string => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
const crate = (code: string, more: Record<string, string> = {}) =>
  project({ "Cargo.toml": manifest("shop"), "src/lib.rs": code, ...more });
const SERIAL = { env: { RUST_TEST_THREADS: "1" } };

test("tells of a pass, a failure and a skip, each with its file", async () => {
  const app = crate("mod sums;\n/// ```\n/// assert!(true);\n/// ```\npub fn add() {}", {
    "src/sums.rs": `#[cfg(test)] mod tests {
      #[test] #[should_panic] fn adds() { panic!() }
      #[test] fn carries() { assert!(false, "no carry") }
      #[test] #[ignore = "later"] fn rounds() {}
    }`,
    "tests/api.rs": "#[test] fn works() {}",
  });
  await app.setUp("cargo test --no-run");
  const result = await app.checkUnchanged("cargo test --no-fail-fast", SERIAL);
  expect(listed(result)).toEqual([
    "passed src/lib.rs: add (doctest)",
    "passed src/sums.rs: sums::tests::adds",
    "failed src/sums.rs: sums::tests::carries",
    "skipped src/sums.rs: sums::tests::rounds",
    "passed tests/api.rs: works",
  ]);
  expect(result.report?.namesAll).toBe(true);
  expect(messages(result)).toEqual([expect.stringContaining("no carry")]);
  expect(result.didNotLoad).toBeUndefined();

  const quiet = await app.check("cargo test -q --no-fail-fast");
  expect(listed(quiet)).toEqual(["failed src/sums.rs: sums::tests::carries"]);
  expect(quiet.report).toMatchObject({ namesAll: false, counts: { passed: 3, failed: 1, skipped: 1 } });
  expect(messages(quiet)).toEqual([expect.stringContaining("no carry")]);
});

test("finds each crate of a workspace", async () => {
  const files = Object.fromEntries(
    ["one-a", "two"].flatMap((name) => [
      [`rust/${name}/Cargo.toml`, manifest(name)],
      [`rust/${name}/src/lib.rs`, "#[test] fn works() {}"],
    ]),
  );
  const app = project({ ...files, "rust/Cargo.toml": '[workspace]\nmembers = ["one-a", "two"]' });
  expect(listed(await app.check("cargo test --lib", { folder: "rust" }))).toEqual([
    "passed rust/one-a/src/lib.rs: works",
    "passed rust/two/src/lib.rs: works",
  ]);
});

test.each([
  ["before any test ends", "#[test] fn a() { std::process::exit(0) }"],
  ["mid-run", "#[test] fn a() {} #[test] fn b() { std::process::exit(0) }"],
])("does not pass when the code exits %s", async (_, code) => {
  const app = crate(code, { "tests/api.rs": "#[test] fn works() {}" });
  for (const command of ["cargo test", "cargo test -q"])
    expectObjection(await app.check(command, SERIAL), RUNNER_STOPPED);
});

test("does not count the run that a test starts", async () => {
  const code = `#[test] #[ignore] fn inner() {}
    #[test] fn outer() { std::process::Command::new(std::env::current_exe().unwrap()).arg("--ignored").status().unwrap(); }`;
  const result = await crate(code).check("cargo test --lib", { env: { RUST_TEST_THREADS: "2" } });
  expectPass(result);
  expect(result.report?.counts).toEqual({ passed: 1, failed: 0, skipped: 1 });
});

test("passes with a harness of its own, and with output that is filtered", async () => {
  const app = crate("#[test] fn a() {}", {
    "Cargo.toml": `${manifest("shop")}[[test]]\nname = "own"\nharness = false`,
    "tests/own.rs": 'fn main() { println!("all is well") }',
  });
  for (const filter of ["", " | grep running", " | tail -3 > log", " | grep 'test result'"]) {
    expectPass(await app.check(`cargo test${filter}`));
  }
  expectPass(await app.check("cargo test --test own"));
});

test("does not pass with no test, or every test skipped", async () => {
  expectObjection(await crate("").check("cargo test"), "ran no test");
  expectObjection(await crate("#[test] #[ignore] fn a() {}").check("cargo test -q"), "skipped every test");
});

test("code that does not compile did not load, in a check and in setup", async () => {
  const app = crate("pub fn a() { missing() }");
  expect(await app.check("cargo test")).toMatchObject({ exitCode: 101, didNotLoad: true });
  expect(await app.setUp("cargo build")).toMatchObject({ exitCode: 101, didNotLoad: true });
});
