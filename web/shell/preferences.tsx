// The language and the theme, which each browser remembers.

import { Languages, Monitor, Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { storedCell, useCell } from "../cell.ts";
import { language, useWords } from "../words/index.ts";

const THEMES = {
  system: { Icon: Monitor, next: "light" },
  light: { Icon: Sun, next: "dark" },
  dark: { Icon: Moon, next: "system" },
};

const theme = storedCell("localStorage", "theme");

function applyTheme(): void {
  document.documentElement.dataset.theme = theme.get();
}
applyTheme();
theme.subscribe(applyTheme);

export function Preferences(): ReactNode {
  const w = useWords();
  const stored = useCell(theme);
  const name = stored === "light" || stored === "dark" ? stored : "system";
  const { Icon, next } = THEMES[name];
  const [other, otherName] = w.locale === "en" ? ["zh", "中文"] : ["en", "English"];
  return (
    <div className="row preferences">
      <button type="button" className="button plain" lang={other} onClick={() => language.set(other)}>
        <Languages />
        {otherName}
      </button>
      <button type="button" className="button plain" onClick={() => theme.set(next)}>
        <Icon />
        <span className="unseen">{w.theme.label}</span>
        {w.theme[name]}
      </button>
    </div>
  );
}
