// Starts the page.

import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { cache } from "./api/cache.ts";
import { App } from "./shell/app.tsx";
import { exchangeLinkToken } from "./shell/login.tsx";
import { watchClicks } from "./ui/clicks.ts";
import "./styles/base.css";
import "./styles/parts.css";
import "./styles/shell.css";
import "./styles/plan.css";
import "./styles/review.css";
import "./styles/talk.css";

// A link opened in a tab that shows the page already changes only the fragment.
addEventListener("hashchange", exchangeLinkToken);
watchClicks();
await exchangeLinkToken();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);
