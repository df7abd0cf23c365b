// tools: what an agent starts as its MCP server. It only carries bytes to the worker's socket for that session, and back.

import { connect } from "node:net";
import { basename, dirname } from "node:path";

export function relay(path: string | undefined): void {
  const fail = (message: string, code: number): never => {
    process.stderr.write(`${message}\n`);
    return process.exit(code);
  };
  const cannotReach = ({ message }: Error): never => fail(`steadyhand's worker cannot be reached: ${message}`, 1);
  if (!path) return void fail("This relay is started by steadyhand, for an agent that it drives.", 2);
  try {
    process.chdir(dirname(path)); // the address of a socket can be only about 100 bytes long
  } catch (error) {
    cannotReach(error as Error);
  }
  // A name given alone would be taken for a port if it were all digits.
  const socket = connect({ path: basename(path) }).on("error", cannotReach);
  process.stdin.pipe(socket, { end: false }).pipe(process.stdout);
  // An empty line says that the agent has let go, which the worker must tell from this process being killed.
  process.stdin.on("end", () => socket.end("\n"));
  socket.on("close", () => process.stdin.destroy());
}
