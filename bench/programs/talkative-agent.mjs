// A scripted owner. It prints as many megabytes as it is told to: prose, code, and tool calls with their output.

import { writeFileSync } from "node:fs";
import { serveScript } from "../../src/demo/scripted.ts";

const SENTENCE = "The parser reads **one token** at a time, and `peek()` looks ahead without moving. ";
const CODE = "const token = tokens[position++];\n".repeat(8);
const OUTPUT = "ok 1 - the parser reads a nested list (0.4 ms)\n".repeat(60);

await serveScript(async (turn) => {
  for (let n = 0, size = 0; size < Number(process.argv[2]) * 2 ** 20; n++) {
    const prose = `### Step ${n}\n\n${SENTENCE.repeat(6)}\n\n- One thing\n- Another\n\n\`\`\`js\n${CODE}\`\`\`\n`;
    const content = [{ type: "content", content: { type: "text", text: OUTPUT } }];
    await turn.say(prose);
    await turn.update({
      sessionUpdate: "tool_call",
      toolCallId: `${n}`,
      title: "npm test",
      status: "completed",
      content,
    });
    size += prose.length + OUTPUT.length;
  }
  await turn.say("That is all.");
  writeFileSync("done", "Done.\n");
});
