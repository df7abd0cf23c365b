import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { possibleSecretsIn, secretsInEnvironment, secretsInFile } from "../../src/system/secrets/detect.ts";
import { possibleSecretsInCopy } from "../../src/system/secrets/in-copied-files.ts";
import { createMasker } from "../../src/system/secrets/masking.ts";
import { searchFor } from "../../src/system/secrets/search.ts";

const RANDOM = "q7Zp2Lx9Vb4Nc8Rt1Ks6Wd3H";

describe("secrets in an environment", () => {
  test.each(["SHOP_API_KEY", "GH_TOKEN", "CLIENT_SECRET", "PGPASSWORD", "DB_PASS", "npm_config__authToken", "APIKEY"])(
    "%s holds one",
    (name) => expect(secretsInEnvironment({ [name]: "open-sesame" })).toEqual(["open-sesame"]),
  );

  test("a key that starts with a slash is not taken for a path", () => {
    expect(secretsInEnvironment({ SECRET_KEY: `/${RANDOM}` })).toEqual([`/${RANDOM}`]);
  });

  test("the password in a URL is one", () => {
    expect(secretsInEnvironment({ DATABASE_URL: "postgres://me:open-sesame@db/shop" })).toEqual(["open-sesame"]);
  });

  test.each([
    [{ DATABASE_URL: "postgres://shop_app:shop_app@db/shop" }, []],
    [{ DATABASE_URL: "postgres://me:shop_app@db:5432/shop_app?ssl=1" }, []],
    [{ PGUSER: "shop_app", PGPASSWORD: "shop_app" }, []],
    [{ REMOTE: `https://${RANDOM}:${RANDOM}@example.com` }, [RANDOM]],
  ])("a password that repeats a login's name is none, unless that is a token: %j", (env, secrets) => {
    expect(secretsInEnvironment(env)).toEqual(secrets);
  });

  test("short values, paths, sockets, switches and look-alike names are not", () => {
    const env = {
      API_KEY: "short",
      UNSET_TOKEN: undefined,
      SSH_KEY: "/home/me/.ssh/id",
      SSH_AUTH_SOCK: "/tmp/agent.sock",
      AUTH: "disabled",
      PWD: "C:/projects/shop",
      GIT_AUTHOR_NAME: "Ada Lovelace",
      GIT_CONFIG_KEY_0: "core.hooksPath",
      KEYBOARD_LAYOUT: "us-international",
      MAX_OUTPUT_TOKENS: "10000000",
    };
    expect(secretsInEnvironment(env)).toEqual([]);
  });
});

describe("secrets in a file", () => {
  test.each([
    ["dotenv", "PORT=3000\r\nexport API_KEY=open-sesame # ours\r\n", ["open-sesame"]],
    ["quoted dotenv", `A_SECRET="open sesame"\nB_SECRET='has # inside'`, ["open sesame", "has # inside"]],
    ["dotenv after an empty value", "API_KEY=\nNAME=something-long", []],
    ["JSON on one line", '{"port":1,"db":{"user":"administrator","password":"open-sesame"}}', ["open-sesame"]],
    ["JSON with escapes", String.raw`{"clientSecret": "open\"sesame"}`, [String.raw`open\"sesame`, 'open"sesame']],
    [
      "YAML",
      "db:\n  host: localhost\n  password: open-sesame\n  token: |\n    in-a-block\n",
      ["open-sesame", "in-a-block"],
    ],
    [".npmrc", "//registry.example.com/:_authToken=open-sesame\n", ["open-sesame"]],
    ["a URL", "DB=postgres://me:open%40sesame@localhost/shop", ["open%40sesame", "open@sesame"]],
    ["a random value under any name", `THING=${RANDOM}`, [RANDOM]],
    ["a web hook", `HOOK=https://example.com/hooks/${RANDOM}`, [RANDOM]],
    [
      "PEM",
      "-----BEGIN PRIVATE KEY-----\nfirstline\nsecondline\n-----END PRIVATE KEY-----",
      ["firstline", "secondline"],
    ],
  ])("are found in %s", (_, content, secrets) => {
    expect(secretsInFile(content)).toEqual(secrets);
  });

  test("ordinary values are not secrets", () => {
    const content = [
      "NODE_ENV=production",
      "HOST=localhost",
      "MODEL=large-model-4-5-20250929",
      "BUCKET=shop-uploads-eu-west-1",
      "TOKEN_URL=https://example.com/oauth2/token",
      "PRIVATE_KEY=./keys/private.pem",
      "DATABASE_URL=postgres://postgres:postgres@localhost:5432/shop_development",
      "API_KEY=$OTHER_API_KEY",
    ];
    expect(secretsInFile(content.join("\n"))).toEqual([]);
  });
});

describe("secrets in a copied file", () => {
  const hash = (n) => createHash("sha256").update(String(n)).digest("hex");
  const many = (line) => Array.from({ length: 50 }, (_, n) => line(n)).join("\n");
  const found = (path, content, files = 1) => possibleSecretsInCopy(path, content, files).map(({ value }) => value);
  const pem = `-----BEGIN PRIVATE KEY-----\n${RANDOM}\n-----END PRIVATE KEY-----\n`;

  test.each([
    ["apps/web/.env.local", `THING=${RANDOM}`],
    ["fixtures/.env", `THING=${RANDOM}`],
    [".npmrc", `//registry.example.com/:_authToken=${RANDOM}`],
    ["config/master.key", RANDOM],
    ["fixtures/shop-1234.json", JSON.stringify({ type: "service_account", private_key: pem })],
    ["me_accessKeys.csv", `Access key ID,Secret access key\nme,${RANDOM}`],
    ["config/local.json", JSON.stringify({ stripe: RANDOM, revision: hash(1) })],
    ["local_settings.py", `SECRET_KEY = "${RANDOM}"\n${many((n) => `ID_${n} = "${RANDOM}${n}"`)}`],
  ])("are found in %s", (path, content) => expect(found(path, content)).toEqual([RANDOM]));

  test.each([
    ["rows.csv", `1,${RANDOM}`],
    ["dump.sql", `UPDATE users SET password = '${RANDOM}';`],
    ["package-lock.json", JSON.stringify({ integrity: RANDOM })],
    ["test/fixtures/user.json", JSON.stringify({ password: "open-sesame" })],
    ["users.json", JSON.stringify([{ password: "open-sesame" }])],
    ["users.yaml", many((n) => `- token: open-sesame-${n}`)],
    ["ids.txt", many((n) => `${RANDOM}${n}`)],
    ["menu.json", JSON.stringify({ key: "settings-page" })],
    ["client.js", "const token = readToken(request);"],
    ["bundle.pem", pem.replaceAll("PRIVATE KEY", "CERTIFICATE")],
  ])("are not found in %s", (path, content) => expect(found(path, content)).toEqual([]));

  test("are not guessed in a folder of many files", () => {
    expect(found("cache/1.json", JSON.stringify({ id: RANDOM }), 3000)).toEqual([]);
  });

  test.each(["-----BEGIN PRIVATE KEY-----\n", "-----BEGIN CERTIFICATE-----\n", " ", "://a:b", 'a="', "a"])(
    "are found at once after a megabyte of %j",
    (piece) => {
      const begun = performance.now();
      expect(found(".env", `TOKEN=x${piece.repeat(1e6 / piece.length)}x\n"\nA=${RANDOM}`)).toContain(RANDOM);
      expect(performance.now() - begun).toBeLessThan(10_000);
    },
  );
});

test("a search finds each place where a value is", () => {
  const word = (minLength, maxLength) => fc.string({ unit: fc.constantFrom(..."aaab\0語"), minLength, maxLength });
  const values = fc.integer({ min: 1, max: 10 }).chain((least) => fc.uniqueArray(word(least, 12), { maxLength: 5 }));
  fc.assert(
    fc.property(values, word(0, 20), (wanted, filler) => {
      const text = filler + wanted.join(filler);
      const places = [...text].flatMap((_, at) =>
        wanted.filter((value) => text.startsWith(value, at)).map(({ length }) => `${at}-${at + length}`),
      );
      expect(
        searchFor(wanted)(text)
          .map(({ start, end }) => `${start}-${end}`)
          .sort(),
      ).toEqual(places.sort());
    }),
    { numRuns: 2000 },
  );
});

describe("masking", () => {
  const text = (minLength: number) => fc.string({ unit: fc.constantFrom(..."aab\x1b[m\r\n"), minLength });
  const secrets = fc.array(fc.string({ unit: fc.constantFrom(..."ab\n"), minLength: 1, maxLength: 5 }));

  test("replaces every secret, even one broken up by colours", () => {
    expect(createMasker(["open.sesame"]).clean("open.sesame, open\x1b[1m.sesame, open-sesame")).toBe(
      "[secret], [secret], open-sesame",
    );
  });

  test("shows no part of secrets that overlap", () => {
    expect(createMasker(["abcdefgh", "efghijkl", "abcdefghi"]).clean("<abcdefghijkl>")).toBe("<[secret]>");
  });

  test("a stream holds back only what may start a secret", () => {
    const stream = createMasker(["open-sesame"]).stream();
    const released = ["say op", "en-sesame", " or open", " up, o"].map((chunk) => stream.push(chunk));
    expect([...released, stream.end()]).toEqual(["say ", "[secret]", " or ", "open up, ", "o"]);
  });

  test("a stream gives the same text however it is cut", () => {
    fc.assert(
      fc.property(secrets, fc.array(text(0)), (values, chunks) => {
        const masker = createMasker(values);
        const stream = masker.stream();
        expect(chunks.map((chunk) => stream.push(chunk)).join("") + stream.end()).toBe(masker.clean(chunks.join("")));
      }),
      { numRuns: 3000 },
    );
  });
});

test.each([
  '{"urlEnv": "$HOOK"}',
  "{'urlEnv': 'HOOK'}",
  '{"urlEnv": "HOOK}',
  '{"url": "https://hooks.test/topic}',
  '{"url": "https://hooks.test/topic ",,}',
])("a secret is found in a config with a slip on its own line: %s", (json) => {
  const env = json.includes("HOOK") ? { HOOK: "https://hooks.test/topic" } : {};
  const found = possibleSecretsIn(json, { ...env, OTHER: "never-named" });
  expect(found).toContain("https://hooks.test/topic");
  expect(found).not.toContain("never-named");
});
