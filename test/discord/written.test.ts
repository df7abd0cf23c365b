// A file that comes with a message.

import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { readMessageText } from "../../src/discord/message-text.ts";

test("a download that stalls is given up, so that it holds up no later message", async () => {
  const server = createServer((_, response) => response.write("# A brief that never en")).listen(0, "127.0.0.1");
  await once(server, "listening");
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close().closeAllConnections();
  });
  const desk = { bot: { id: "1", roles: [] }, signal: new AbortController().signal };
  const attachments = [{ filename: "brief.md", url: `http://127.0.0.1:${server.address().port}/` }];
  const reading = readMessageText(desk, { content: "", attachments });
  await once(server, "request");
  vi.advanceTimersByTime(20_000);
  await expect(reading).rejects.toThrow("Could not download brief.md (it took longer than 20 s). Send it again.");
});
