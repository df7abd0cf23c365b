// An MCP server is not told which of its harness's sessions calls it, and a hook is not told of ours. But a hook sees
// what a claim answered, so this phrase in that answer is what joins the two.

export function sessionPhrase(session: string): string {
  return `Your steadyhand session is ${session}.`;
}

export function sessionIn(text: string): string | undefined {
  return /Your steadyhand session is (\w+\.\w+)\./.exec(text)?.[1];
}
