// ACP and MCP as the tests' agents speak them: JSON-RPC, a message a line. They use no SDK, so they share no code with
// what they test, and start in half the time.

import { spawn } from "node:child_process";
import { once } from "node:events";

const MCP_HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };

/** Not `node:readline`, which from Node 24 on also ends a line at U+2028. */
export function onLines(input, hear) {
  let unfinished = "";
  input.setEncoding("utf8").on("data", (text) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop();
    for (const line of lines) hear(line);
  });
}

/** A method answers with what it returns, or with the `code`, `message` and `data` of what it throws. */
function connect(input, output, methods = {}) {
  const awaited = new Map();
  let requests = 0;
  const send = (message) =>
    new Promise((resolve) => output.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`, resolve));

  async function answer({ method, params }) {
    if (!methods[method]) return { error: { code: -32601, message: "Method not found" } };
    try {
      return { result: (await methods[method](params)) ?? {} };
    } catch ({ code, message, data }) {
      return { error: { code: Number.isInteger(code) ? code : -32603, message, data } };
    }
  }

  onLines(input, async (line) => {
    const message = JSON.parse(line);
    if (!message.method) return awaited.get(message.id)(message);
    const answered = await answer(message);
    if (message.id !== undefined) await send({ id: message.id, ...answered });
  });
  const closed = new Promise((resolve) => input.on("end", resolve));
  return {
    closed,
    notify: (method, params) => send({ method, params }),
    request: (method, params) =>
      new Promise((resolve, reject) => {
        const id = ++requests;
        awaited.set(id, ({ result, error }) => (error ? reject(error) : resolve(result)));
        closed.then(() => reject(new Error(`The connection closed before ${method} was answered.`)));
        send({ id, method, params });
      }),
  };
}

/** Serves ACP's `methods` on standard input and output, and returns the client. */
export function serveAgent(methods) {
  return connect(process.stdin, process.stdout, methods);
}

/** Starts an MCP server that a session was given, with `inherited` and the server's own variables. */
export async function openTools({ command, args, env }, inherited) {
  const own = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  const child = spawn(command, args, { env: { ...inherited, ...own }, stdio: ["pipe", "pipe", "inherit"] });
  child.stdin.on("error", () => {}); // it shows as the connection's end
  const server = connect(child.stdout, child.stdin);
  await server.request("initialize", MCP_HELLO);
  await server.notify("notifications/initialized");
  return {
    list: async () => (await server.request("tools/list")).tools,
    call: (name, input) => server.request("tools/call", { name, arguments: input }),
    close: () => child.stdin.end() && server.closed,
    kill: () => child.kill("SIGKILL") && once(child, "close"),
  };
}
