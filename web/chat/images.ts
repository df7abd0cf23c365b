// The images of a draft, within what the server takes. They survive a reload.

import { Cell, oneEach, storedList } from "../cell.ts";
import { randomId } from "../drafts.ts";
import { forgetImage, keepImage, keptImage } from "./image-store.ts";

export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const MOST = 4;
const LARGEST = 5 * 1024 * 1024;

export interface DraftImage {
  id: string;
  name: string;
  mimeType: string;
  /** Base64. Empty just after a reload, until it has been read back. */
  data: string;
}

type Refusal = { why: "type" | "size" | "count" | "unreadable" | "lost"; name: string };

/** The files that are not in a draft, though the user put them there. */
export const refusedImages = oneEach(() => new Cell<Refusal[]>([]));

export const draftImages = oneEach((draft) => {
  const held = storedList<DraftImage>(`images.${draft}`, (image) => ({ ...image, data: "" }));
  for (const image of held.get()) void readBack(draft, held, image);
  return held;
});

async function readBack(draft: string, held: Cell<DraftImage[]>, image: DraftImage): Promise<void> {
  const data = await keptImage(image.id);
  if (!held.get().includes(image)) return;
  held.set(held.get().flatMap((each) => (each !== image ? each : data ? { ...image, data } : [])));
  const refused = refusedImages(draft);
  if (!data) refused.set([...refused.get(), { why: "lost", name: image.name }]);
}

export function removeImages(draft: string, ids: readonly string[]): void {
  const held = draftImages(draft);
  held.set(held.get().filter(({ id }) => !ids.includes(id)));
  for (const id of ids) forgetImage(id);
}

export function urlOf({ mimeType, data }: DraftImage): string {
  return `data:${mimeType};base64,${data}`;
}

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
  const [id, held] = [randomId(), draftImages(draft)];
  await keepImage(id, data);
  if (held.get().length >= MOST) {
    forgetImage(id);
    return "count";
  }
  held.set([...held.get(), { id, name: file.name, mimeType: file.type, data }]);
  return null;
}

/** Adds those that it can. The others are in `refusedImages`. */
export async function addImages(draft: string, files: File[]): Promise<void> {
  const refusals: Refusal[] = [];
  for (const file of files) {
    const why = await add(draft, file);
    if (why) refusals.push({ why, name: file.name });
  }
  refusedImages(draft).set(refusals);
}
