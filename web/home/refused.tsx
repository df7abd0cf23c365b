// Labelled issues that a queue did not take, and why. They have no plan, and so no page of their own.

import type { ReactNode } from "react";
import { useRefusedItems } from "../api/queries.ts";
import { ItemFacts } from "../ui/item.tsx";
import { Section } from "../ui/page.tsx";
import { useWords } from "../words/index.ts";

export function Refused(): ReactNode {
  const w = useWords();
  const { data: items = [] } = useRefusedItems();
  if (items.length === 0) return null;
  return (
    <Section title={w.item.refused}>
      <div className="list">
        {items.map((item) => (
          <div key={item.id} className="entry">
            <div className="grow">
              <strong className="clip">{item.issue?.title}</strong>
              <p className="ask">{item.reason}</p>
              <div className="facts">
                <ItemFacts item={item} />
              </div>
            </div>
          </div>
        ))}
      </div>
    </Section>
  );
}
