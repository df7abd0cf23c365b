// Goes to a plan or a chat by a few letters of its name.

import { type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { Link, useLocation } from "wouter";
import { usePlansNamed, useSessions } from "../api/queries.ts";
import { onceEach, useAsking, useKnownPlans } from "../home/asking.ts";
import { chatPath, planPath } from "../paths.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Status } from "../ui/status.tsx";
import { folderName } from "../words/format.ts";
import { useWords } from "../words/index.ts";

const SHOWN = 9;

function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: "nearest" });
}

export function Jump({ onClose }: { onClose(): void }): ReactNode {
  const w = useWords();
  const list = useId();
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const [index, setIndex] = useState(0);
  const asking = useAsking();
  const plans = onceEach([...useKnownPlans(), ...(usePlansNamed(typed.trim()).data?.items ?? [])]);
  const sessions = onceEach([...asking.chats, ...(useSessions().data ?? [])]);
  const waiting = new Set([
    ...asking.plans.map(({ id }) => planPath(id)),
    ...asking.chats.map(({ id }) => chatPath(id)),
  ]);
  const found = [
    ...plans.map(({ id, title, repo }) => ({ href: planPath(id), title, note: folderName(repo) })),
    ...sessions.map(({ id, title, agent }) => ({ href: chatPath(id), title: title || w.chat.untitled, note: agent })),
    { href: "/", title: w.nav.home, note: "" },
    { href: "/new", title: w.nav.newPlan, note: "" },
    { href: "/chat", title: w.nav.newChat, note: "" },
    { href: "/tips", title: w.tips.title, note: "" },
    { href: "/persona", title: w.persona.title, note: "" },
  ]
    .filter(({ title, note }) => `${title} ${note}`.toLowerCase().includes(typed.trim().toLowerCase()))
    .sort((one, other) => Number(waiting.has(other.href)) - Number(waiting.has(one.href)))
    .slice(0, Math.max(SHOWN, waiting.size));

  const onKeyDown = (event: KeyboardEvent): void => {
    const chosen = found[index];
    if (!chosen || event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown") setIndex((index + 1) % found.length);
    else if (event.key === "ArrowUp") setIndex((index || found.length) - 1);
    else if (event.key === "Enter") {
      navigate(chosen.href);
      onClose();
    } else return;
    event.preventDefault();
  };

  return (
    <Dialog title={w.nav.search} onClose={onClose}>
      <div className="stack">
        <input
          role="combobox"
          aria-label={w.nav.search}
          aria-expanded={found.length > 0}
          aria-controls={list}
          aria-activedescendant={found[index] && `${list}-${index}`}
          value={typed}
          onKeyDown={onKeyDown}
          onChange={({ target }) => {
            setTyped(target.value);
            setIndex(0);
          }}
        />
        <div id={list} role="listbox" aria-label={w.nav.search} hidden={found.length === 0}>
          {found.map(({ href, title, note }, at) => (
            <Link
              key={href}
              id={`${list}-${at}`}
              ref={at === index ? reveal : undefined}
              href={href}
              className="item"
              role="option"
              aria-selected={at === index}
              tabIndex={-1}
              onClick={onClose}
            >
              <span className="clip grow">{title}</span>
              {waiting.has(href) && <Status state="needs_you" bare />}
              <span className="muted small">{note}</span>
            </Link>
          ))}
        </div>
        {found.length === 0 && <p className="muted">{w.nav.noMatch}</p>}
      </div>
    </Dialog>
  );
}
