// Generates settings files as people write them, and homes that hold them.

import fc from "fast-check";

const pick = fc.constantFrom;
const TEXTS = ["x", "http://localhost/a", "é ✓", "a, b }", "$& # no comment", "steadyhand"];

function jsonValue(depth) {
  const leaf = pick(...TEXTS, 1, true, null, [], {});
  if (depth === 0) return leaf;
  const inner = jsonValue(depth - 1);
  return fc.oneof(leaf, fc.array(inner, { maxLength: 2 }), fc.dictionary(pick("a", "b", "url"), inner, { maxKeys: 2 }));
}

const some = (members) => fc.record(members, { requiredKeys: [] });
const hooks = fc.array(fc.constant({ matcher: "Bash", hooks: [{ type: "command", command: "mine" }] }), {
  maxLength: 2,
});
const servers = some({ mine: jsonValue(1) });
const settings = some({
  first: jsonValue(2),
  hooks: some({ Stop: hooks, PreToolUse: hooks, AfterAgent: hooks, Other: hooks }),
  mcpServers: servers,
  mcp: servers,
  instructions: fc.array(pick(...TEXTS), { maxLength: 2 }),
  last: jsonValue(1),
});

const GAPS = [" ", "\n", "\n\n", "\t", " // mine, {\n", "// mine  \n", " /* mine // */ ", "\n  /* a\n b */\n"];

/** Written by a formatter, or with any blank, comment or trailing comma between its tokens. */
const json = fc
  .tuple(
    settings,
    pick(0, 2, 4, "\t"),
    fc.array(fc.tuple(fc.nat(200), pick(...GAPS, ",")), { maxLength: 8 }),
    pick("", "\n"),
  )
  .map(([value, indent, gaps, end]) => {
    const tokens = JSON.stringify(value, null, indent).match(/\s*(?:"(?:[^"\\]|\\.)*"|\w+|\S)/g);
    const commas = new Set();
    const before = [...tokens, end].map(() => "");
    for (const [place, gap] of gaps) {
      const at = place % before.length;
      if (gap !== ",") before[at] += gap;
      else if (/^\s*[\]}]/.test(tokens[at] ?? "") && !/^\s*[[{]/.test(tokens[at - 1])) commas.add(at);
    }
    return [...tokens, end].map((token, at) => (commas.has(at) ? "," : "") + before[at] + token).join("");
  });

const lines = (...parts) =>
  fc.tuple(...parts.map((choices) => pick("", ...choices)), fc.boolean()).map((all) => {
    const text = all.slice(0, -1).join("");
    return all.at(-1) ? text : text.replace(/\n$/, "");
  });

const toml = lines(
  ["# mine\n", "\n\n"],
  [
    'model = "x" # mine\n',
    'notes = """\n[mcp_servers.steadyhand]\n"""\n',
    "big = 9007199254740993\nwhen = 2026-01-01\n",
  ],
  ['[mcp_servers.mine]\n  command = "x"\n', "[mcp_servers]\n", 'mcp_servers.mine.command = "x"\n'],
  ['\n[projects."/a b"]\ntrust_level = "trusted"\n', "[[list]]\na = [\n  1,\n]\n"],
  ["# the end\n", "\n \n"],
);

const yaml = fc.oneof(
  {
    weight: 9,
    arbitrary: lines(
      ["# mine\n", "---\n"],
      ["model: x  # mine\n", "base: &base\n  a: 1\ncopy: *base\n"],
      [
        "mcp_servers:\n",
        "mcp_servers: {}\n",
        "mcp_servers: null\n",
        "mcp_servers: ~ # none\n",
        "mcp_servers: # mine\n    # first\n    mine:\n        command: x\n",
        "mcp_servers: {mine: {command: x}}\n",
        '"mcp_servers":\n  mine:\n    args:\n    - a\n',
      ],
      ["prompt: |\n  be brief\n", "prompt: |+\n  be brief\n\n", "list:\n- a\n", "last: 1\n...\n"],
      ["# the end\n", "\n"],
    ),
  },
  { weight: 1, arbitrary: pick("{}\n", "{model: x}") },
);

const markdown = lines(
  ["# Mine\n", "\n"],
  ["Be brief, é.  \n", "<!-- other:begin -->\n$& x\n<!-- other:end -->\n"],
  ["\n\n", "```\ncode\n```\n"],
);

const saved = (texts) =>
  fc
    .tuple(texts, pick("\n", "\r\n"), pick("", "", "\ufeff"))
    .map(([text, end, bom]) => bom + text.replaceAll("\n", end));

export const TEXT = {
  json: saved(
    fc.oneof({ weight: 9, arbitrary: json }, { weight: 1, arbitrary: pick("", "\n", "// mine", "// mine\n") }),
  ),
  toml: saved(toml),
  yaml: saved(yaml),
  markdown: saved(markdown),
};

const FILES = {
  ".claude.json": TEXT.json,
  ".claude/settings.json": TEXT.json,
  ".claude/CLAUDE.md": TEXT.markdown,
  ".claude/skills/mine/SKILL.md": TEXT.markdown,
  ".claude/agents/steadyhand-planner.md": TEXT.markdown,
  ".codex/config.toml": TEXT.toml,
  ".codex/hooks.json": TEXT.json,
  ".codex/AGENTS.md": TEXT.markdown,
  ".codex/AGENTS.override.md": TEXT.markdown,
  ".agents/skills/steadyhand-plan/mine.md": TEXT.markdown,
  ".config/opencode/opencode.json": TEXT.json,
  ".config/opencode/opencode.jsonc": TEXT.json,
  ".gemini/settings.json": TEXT.json,
  ".gemini/GEMINI.md": TEXT.markdown,
  ".hermes/config.yaml": TEXT.yaml,
};

const LINKS = {
  ".claude/CLAUDE.md": "../.codex/AGENTS.md",
  ".gemini/GEMINI.md": "../.claude/CLAUDE.md",
  ".gemini/agents": "../.claude/agents",
  ".hermes/skills": "../.agents/skills",
};

const file = (texts) =>
  fc.record({
    text: texts,
    mode: pick(0o644, 0o600, 0o640, 0o755),
    kept: pick("here", "here", "dotfiles", "dangling"),
  });

/** Contents for `writeAll`. */
export const homes = fc
  .tuple(
    some(Object.fromEntries(Object.entries(FILES).map(([name, texts]) => [name, file(texts)]))),
    fc.subarray(Object.keys(LINKS)),
  )
  .map(([files, links]) => {
    const contents = Object.fromEntries(links.map((name) => [name, { link: LINKS[name] }]));
    for (const [name, { kept, ...content }] of Object.entries(files)) {
      if (name in contents) continue;
      const up = "../".repeat(name.split("/").length - 1);
      contents[name] = kept === "here" ? content : { link: `${up}dotfiles/${name}` };
      if (kept === "dotfiles") contents[`dotfiles/${name}`] = content;
    }
    return contents;
  });
