// The limits that Discord documents for what the door sends, with the errors that it answers.

export class Refused extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

const length = (text) => [...text].length;

function valid(holds, what) {
  if (!holds) throw new Refused(400, 50035, `Invalid Form Body: ${what}`);
}

export function checkMessage({ content, nonce = "", components = [], allowed_mentions: allowed }, files = []) {
  valid(length(content ?? "") <= 2000, "content is over 2000 characters");
  valid((content ?? "").isWellFormed(), "content has half a character");
  valid(String(nonce).length <= 25, "nonce is over 25 characters");
  valid(!(allowed?.parse?.includes("users") && allowed.users), "parse and users exclude each other");
  valid((allowed?.users?.length ?? 0) <= 100, "over 100 users");
  valid(components.length <= 5, "over 5 rows");
  for (const row of components) {
    valid(row.type === 1 && row.components.length >= 1 && row.components.length <= 5, "a row has 1 to 5 buttons");
    for (const { type, style, label, custom_id: id } of row.components) {
      valid(type === 2 && style >= 1 && style <= 4 && length(label) <= 80 && id && length(id) <= 100, "a button");
    }
  }
  if (files.some(({ text }) => Buffer.byteLength(text) > 10 << 20))
    throw new Refused(413, 40005, "Request entity too large");
  if (content !== undefined && !content.trim() && files.length + components.length === 0) {
    throw new Refused(400, 50006, "Cannot send an empty message");
  }
}

/** Only the response to an interaction can be for one user's eyes. */
export function checkFlags({ flags = 0 }, { toInteraction = false } = {}) {
  valid((flags & ~((1 << 2) | (1 << 12) | (toInteraction ? 1 << 6 : 0))) === 0, "flags cannot be set");
}

export function checkThread({ name = "", auto_archive_duration: minutes = 1440 }) {
  valid(length(name) >= 1 && length(name) <= 100, "name has 1 to 100 characters");
  valid([60, 1440, 4320, 10_080].includes(minutes), "auto_archive_duration");
}

export function checkCommands(commands) {
  valid(commands.length <= 100, "over 100 commands");
  for (const { name, description } of commands.flatMap((command) => [command, ...(command.options ?? [])])) {
    valid(/^[-_a-z0-9]{1,32}$/.test(name) && length(description) >= 1 && length(description) <= 100, name);
  }
}

export function checkPage({ limit = "50", before, after, around }) {
  valid(Number(limit) >= 1 && Number(limit) <= 100, "limit is 1 to 100");
  valid([before, after, around].filter(Boolean).length <= 1, "before, after and around exclude each other");
}

/** Who is notified. With no `allowed_mentions`, everyone that the text names. */
export function pingsOf({ content = "", allowed_mentions: allowed = { parse: ["users", "roles", "everyone"] } }) {
  const may = (kind, id) => allowed.parse?.includes(kind) || allowed[kind]?.includes(id);
  const named = [...content.matchAll(/<@([!&]?)(\d+)>/g)].filter(([, sign, id]) =>
    may(sign === "&" ? "roles" : "users", id),
  );
  return [
    ...new Set(named.map(([, , id]) => id)),
    ...(/@(everyone|here)/.test(content) && may("everyone") ? ["everyone"] : []),
  ];
}

/** 50 requests a second in all. Discord fixes no figure for a route, so each has 5 a second in each channel. */
export function rateLimiter() {
  const windows = new Map();
  const take = (key, limit) => {
    if (!(windows.get(key)?.ends > Date.now())) windows.set(key, { ends: Date.now() + 1000, left: limit });
    const window = windows.get(key);
    return { left: --window.left, seconds: (window.ends - Date.now()) / 1000, ends: window.ends / 1000 };
  };
  return (bucket, channel) => {
    const [all, own] = [take("global", 50), take(`${bucket} ${channel}`, 5)];
    if (all.left < 0)
      return { wait: all.seconds, headers: { "x-ratelimit-global": "true", "x-ratelimit-scope": "global" } };
    const headers = {
      "x-ratelimit-limit": 5,
      "x-ratelimit-remaining": Math.max(0, own.left),
      "x-ratelimit-reset": own.ends,
      "x-ratelimit-reset-after": own.seconds,
      "x-ratelimit-bucket": bucket,
    };
    return own.left < 0 ? { wait: own.seconds, headers: { ...headers, "x-ratelimit-scope": "user" } } : { headers };
  };
}
