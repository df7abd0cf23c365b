// Adds image files to a draft, within what the server takes.

import { draftImages, randomId } from "../drafts.ts";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST = 4;
const LARGEST = 5 * 1024 * 1024;

export type Refusal = { why: "type" | "size" | "count" | "unreadable"; name: string };

function base64Of(file: File): Promise<string | null> {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(String(reader.result).split(",")[1] || null);
    reader.readAsDataURL(file);
  });
}

async function add(draft: string, file: File): Promise<Refusal["why"] | null> {
  if (!IMAGE_TYPES.includes(file.type)) return "type";
  if (file.size > LARGEST) return "size";
  const data = await base64Of(file);
  if (data === null) return "unreadable";
  const held = draftImages(draft);
  if (held.get().length >= MOST) return "count";
  held.set([...held.get(), { id: randomId(), name: file.name, mimeType: file.type, data }]);
  return null;
}

/** Adds those that it can, and returns the others. */
export async function addImages(draft: string, files: File[]): Promise<Refusal[]> {
  const refusals: Refusal[] = [];
  for (const file of files) {
    const why = await add(draft, file);
    if (why) refusals.push({ why, name: file.name });
  }
  return refusals;
}
