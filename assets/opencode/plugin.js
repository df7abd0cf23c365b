// Gives steadyhand's hook what OpenCode is about to do and has done. It never stands in the way unless it is told to.

import { execFile } from "node:child_process";

const LAUNCHER = "STEADYHAND_LAUNCHER";

export const Steadyhand = async ({ client, directory }) => {
  // A subagent has a session of its own, and writes as the session that started it.
  const parents = new Map();
  const rootOf = (id) => (parents.has(id) ? rootOf(parents.get(id)) : id);
  const interrupted = new Set();
  const sentBack = new Set();

  const hook = (name, session, more) =>
    new Promise((resolve) => {
      const child = execFile(LAUNCHER, ["hook", "opencode"], (_error, stdout) => {
        try {
          resolve(JSON.parse(stdout));
        } catch {
          resolve({});
        }
      });
      const input = { hook_event_name: name, session_id: rootOf(session), cwd: directory, ...more };
      child.stdin?.on("error", () => {}).end(JSON.stringify(input));
    });

  return {
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const { hookSpecificOutput: said } = await hook("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (said?.permissionDecision === "deny") throw new Error(said.permissionDecisionReason);
    },
    async "tool.execute.after"({ tool, sessionID }, result) {
      const answer = await hook("PostToolUse", sessionID, { tool_name: tool, tool_response: result });
      const text = answer.hookSpecificOutput?.additionalContext;
      if (text && Array.isArray(result.content)) result.content.push({ type: "text", text });
      else if (text) result.output = `${result.output}\n\n${text}`;
    },
    async "experimental.session.compacting"({ sessionID }, { context }) {
      const text = (await hook("SessionStart", sessionID)).hookSpecificOutput?.additionalContext;
      if (text) context.push(text);
    },
    async event({ event: { type, properties } }) {
      const id = properties?.sessionID;
      if (type === "session.created" && properties.info.parentID)
        parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.error") interrupted.add(id);
      if (type !== "session.idle" || parents.has(id) || interrupted.delete(id)) return;
      const { decision, reason } = await hook("Stop", id, { stop_hook_active: sentBack.delete(id) });
      if (decision !== "block") return;
      sentBack.add(id);
      await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: reason }] } });
    },
  };
};
