// Lines at the foot of a terminal that are drawn again in place.

import { createLogUpdate } from "log-update";

export interface Panel {
  draw(text: string): void;
  clear(): void;
}

export function createPanel(stream: NodeJS.WriteStream): Panel {
  // The cursor stays visible, since a killed process could not bring it back.
  const update = createLogUpdate(stream, { showCursor: true });
  let height = 0;
  return {
    draw(text: string): void {
      const lines = text.split("\n").length;
      // The library patches a frame in place, and loses its position when the height changes: it then erases lines above.
      if (lines !== height) update.clear();
      height = lines;
      update(text);
    },
    clear: () => update.clear(),
  };
}
