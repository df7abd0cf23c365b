// A change may have been made though its reply never came. What it was made from must then not stay as a draft.

import { clearSentFields } from "../draft-fields.ts";
import { clearSent } from "../drafts.ts";
import { read } from "./http.ts";
import { answered, awaited } from "./keys.ts";

/**
 * Asks the server about each such change, or those made from one draft. It is not for a form that shows its failure:
 * that keeps its text, and sending it again gets the reply.
 */
export async function clearWhatArrived(draft?: string): Promise<void> {
  const asked = awaited.get().filter(({ from }) => !draft || from.some((sent) => sent.draft === draft));
  for (const { route, key, from } of asked) {
    // While the server is away it stays a draft, and is asked about the next time.
    const reply = await read<{ carriedOut: boolean }>(`/requests/${key}`).catch(() => null);
    if (!reply?.carriedOut) continue;
    answered(route, key);
    for (const sent of from) {
      if ("texts" in sent) clearSentFields(sent.draft, sent.texts);
      else clearSent(sent.draft, sent.text);
    }
  }
}
