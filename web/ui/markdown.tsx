// Markdown that someone else wrote. Raw HTML stays text, no image is fetched, and only links to the web, mail and artifacts are links.

import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

const PLUGINS = [remarkGfm];

const ARTIFACT = /^\/api\/plans\/[\w-]+\/artifacts\/[0-9a-f]{64}$/;

function link(address: unknown, children: ReactNode): ReactNode {
  if (typeof address !== "string" || !(/^(https?:\/\/|mailto:)/i.test(address) || ARTIFACT.test(address)))
    return children;
  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer">
      {children || address}
    </a>
  );
}

const COMPONENTS: Components = {
  a: ({ href, children }) => link(href, children),
  img: ({ src, alt }) => link(src, alt),
  input: ({ checked }) => (checked ? "☑" : "☐"),
  // The page has the first two levels.
  h1: ({ children }) => <h3 className="first">{children}</h3>,
  h2: "h3",
  h3: "h4",
  table: ({ children }) => (
    <div className="wide" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
};

interface MarkdownProps {
  text: string;
  className?: string;
}

export const Markdown = memo(function Markdown({ text, className = "" }: MarkdownProps): ReactNode {
  return (
    <div className={`markdown ${className}`}>
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
