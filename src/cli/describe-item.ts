// A work item as text for a terminal.

import type { ItemView } from "../core/views/item.ts";
import { stripControl } from "../system/text.ts";
import type { Colors } from "./output.ts";

/** Such as "open, CI red". */
export function standingOfItem({ status, pullRequest, ci }: ItemView): string {
  if (status !== "open") return status;
  return pullRequest ? `open${ci ? `, CI ${ci}` : ""}` : "no pull request yet";
}

export function describeItem(item: ItemView, colors: Colors): string {
  const { issue, pullRequest, reason, notices } = item;
  const standing = `: ${standingOfItem(item)}`;
  const links = [
    issue && `Issue ${issue.url}${pullRequest ? "" : standing}`,
    pullRequest && `Pull request ${pullRequest.url}${standing}`,
  ];
  return [
    ...links.flatMap((link) => (link ? stripControl(link) : [])),
    ...[reason ?? [], notices].flat().map((text) => colors.yellow(stripControl(text).replace(/^/gm, "  "))),
  ].join("\n");
}

export function describeItems(items: ItemView[], colors: Colors): string {
  return items.map((item) => describeItem(item, colors)).join("\n\n");
}
