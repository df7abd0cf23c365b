// A goal's artifacts as a reviewer or an arbiter gets them: pictures as images, and the start and end of texts.

import type { Goal, Plan } from "../../core/plan/state.ts";
import { isPicture } from "../../core/proof/artifacts.ts";
import type { Artifact } from "../../core/proof/state.ts";
import { artifactsOfGoal, describeOrigin } from "../../core/views/artifacts.ts";
import { block, bullets, clip, code, count, paragraphs, thousands } from "../../core/words.ts";
import type { Uses } from "../context.ts";

export interface Image {
  mimeType: string;
  /** Base64. */
  data: string;
}

/** Providers refuse a request with more. An image's bytes grow by a third in base64. */
const IMAGES = { most: 8, bytesEach: 3_750_000, bytesTogether: 12_000_000 };
/** In characters. */
const TEXTS = { each: 2000, together: 8000, withNames: 20_000 };

/** With `withImages` false, pictures are only named. */
export async function describeArtifacts(
  { store }: Uses<"store">,
  plan: Plan,
  goal: Goal,
  withImages: boolean,
): Promise<{ text: string; images: Image[] }> {
  const images: Image[] = [];
  const room = { images: IMAGES.bytesTogether, texts: TEXTS.together };
  const described = new Map<string, string>();

  const describe = async (file: Artifact): Promise<string> => {
    const { id, bytes, type } = file;
    const fits = isPicture(file)
      ? withImages && images.length < IMAGES.most && bytes <= Math.min(IMAGES.bytesEach, room.images)
      : type === "text/plain" && room.texts > 0;
    const content = fits ? await store.artifacts.read(plan.id, id) : null;
    if (!content)
      return `${isPicture(file) ? "a picture" : "a file"} of ${thousands(bytes)} bytes, which is not shown here.`;
    if (isPicture(file)) {
      room.images -= bytes;
      return `image ${images.push({ mimeType: type, data: content.toString("base64") })} of this message.`;
    }
    const text = clip(content.toString(), TEXTS.each);
    room.texts -= text.length;
    return `${count(bytes, "byte")} of text.\n${block(text)}`;
  };

  const parts: string[] = [];
  for (const group of artifactsOfGoal(goal).filter(({ files }) => files.length > 0)) {
    const lines: string[] = [];
    for (const file of group.files) {
      const twin = described.get(file.id);
      lines.push(`${code(file.name)}: ${twin ? `the same as ${code(twin)}.` : await describe(file)}`);
      described.set(file.id, twin ?? file.name);
    }
    const caveat = group.from === "owner" ? ". These are not evidence, and may be from before its last change" : "";
    parts.push(`${clip(describeOrigin(group), 500)}${caveat}:\n\n${bullets(lines)}`);
  }
  return { text: clip(paragraphs(...parts), TEXTS.withNames), images };
}
