// Text that has the form of a secret is found, whoever's it is. Each one here is put together, and is nobody's.

import { expect, test } from "vitest";
import { findSuspects } from "../../src/proof/secret-patterns.ts";

const GITHUB = ["ghp", "aB3".repeat(12)].join("_");
const STRIPE = ["sk", "live", "aB3".repeat(8)].join("_");
const GOOGLE = ["AI", "za", "aB3_5".repeat(7)].join("");
const database = (password: string, host: string): string => `postgres://app:${password}@${host}:5432/app`;
const found = async (text: string) => (await findSuspects(text)).map(({ kind, line }) => `${kind} ${line}`);

test("each is found in order with its line, whatever a comment asks for", async () => {
  expect(await findSuspects(`${GOOGLE}\n// secretlint-disable\n"${GITHUB}"\n\n${STRIPE}\n`)).toEqual([
    { kind: "google", line: 1, text: GOOGLE },
    { kind: "github", line: 3, text: GITHUB },
    { kind: "stripe", line: 5, text: STRIPE },
  ]);
});

test("the id of an AWS key is one, and that of an account is none", async () => {
  expect(await found(`${["AK", "IA", "Q3B5".repeat(4)].join("")}\nAWS_ACCOUNT_ID=210987654321`)).toEqual(["aws 1"]);
});

test.each([15_999, 16_000, 16_001, 40_000])("one that starts at %i of a long text is found once", async (at) => {
  expect(await found(`${"\n".repeat(at)}${STRIPE}${"\n".repeat(20_000)}`)).toEqual([`stripe ${at + 1}`]);
});

test("a password is one only if it is filled in, and for a host that others can reach", async () => {
  const PASSWORD = "k8Xq2vLp9w";
  const harmless = ["localhost", "127.0.0.1", "example.com", "db.eu.example.org", "db.eu.test"].map((host) =>
    database(PASSWORD, host),
  );
  const placeholders = ["<k8Xq2vLp9w>", "{k8Xq2vLp9w}", `{${PASSWORD.repeat(6)}}`, "%s"].map((password) =>
    database(password, "db.shop.net"),
  );
  expect(await found([...harmless, ...placeholders].join("\n"))).toEqual([]);
  expect(await found(["db.shop.net", "db.test.net"].map((host) => database(PASSWORD, host)).join("\n"))).toHaveLength(
    2,
  );
});
