// The MCP server knows only our session id, and a hook only the harness's. The hook also sees the result of `claim`,
// so a sentence in that result tells it our id.

export function sessionIdSentence(session: string): string {
  return `Your steadyhand session is ${session}.`;
}

export function findSessionId(text: string): string | undefined {
  return /Your steadyhand session is (\w+\.\w+)\./.exec(text)?.[1];
}
