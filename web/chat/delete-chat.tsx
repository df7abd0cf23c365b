// Asks before a chat is deleted, and says what goes with it.

import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { refresh } from "../api/cache.ts";
import { useCell } from "../cell.ts";
import type { Session } from "../session/session.ts";
import { activityOf } from "../session/state.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { useWords } from "../words/index.ts";

export function DeleteChat({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const { deleting } = useWords().chat;
  const [, navigate] = useLocation();
  const state = useCell(session.state);
  const act = async (): Promise<void> => {
    const here = location.pathname;
    await session.delete();
    refresh(["sessions"]);
    if (location.pathname === here) navigate("/", { replace: true });
  };
  return (
    <FormDialog title={deleting.title} verb={deleting.verb} danger act={act} onClose={onClose}>
      <p>{state.view?.mode === "attached" ? deleting.attached : deleting.help}</p>
      {activityOf(state).kind === "running" && <p className="notice warn small">{deleting.running}</p>}
    </FormDialog>
  );
}
