// Where the user writes to a chat. Writing is always possible; whether it can be sent follows from `activity` alone.

import { ArrowUp, ImagePlus, X } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useEffect, useId, useRef } from "react";
import { useAction } from "../api/queries.ts";
import { useCell } from "../cell.ts";
import { useDraft } from "../drafts.ts";
import type { Session, Written } from "../session/session.ts";
import { type Activity, canSend } from "../session/state.ts";
import { MessageBox } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { WholeImage } from "../ui/image.tsx";
import { Problem } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";
import { addImages, draftImages, IMAGE_TYPES, refusedImages, removeImages, urlOf } from "./images.ts";

export const MESSAGE_BOX = "chat-message";

export function Composer({ session, activity }: { session: Session; activity: Activity }): ReactNode {
  const w = useWords();
  const hint = useId();
  const picker = useRef<HTMLInputElement>(null);
  const [text, setText] = useDraft(session.draft);
  const images = useCell(draftImages(session.draft));
  const refusals = useCell(refusedImages(session.draft));
  const tookAdjustment = useCell(session.tookAdjustment);
  const send = useAction((message: Written) => session.send(message));
  const open = canSend(activity);
  const written = (text.trim() !== "" || images.length > 0) && images.every(({ data }) => data !== "");
  // Once the message is seen in the chat, its lost answer no longer matters.
  const { reset } = send;
  const arrived = send.isError && send.variables.drafted && text === "" && images.length === 0;
  useEffect(() => void (arrived && reset()), [arrived, reset]);

  const take = (event: SyntheticEvent, files: FileList | null): void => {
    if (!files?.length) return;
    event.preventDefault();
    void addImages(session.draft, [...files]);
  };

  return (
    <>
      <Problem error={send.error} />
      {refusals.length > 0 && (
        <p className="notice bad small" role="alert">
          {refusals.map(({ why, name }) => w.chat.refused[why](name)).join(" ")}
        </p>
      )}
      {tookAdjustment && text !== "" && (
        <p className="notice warn small" role="status">
          {w.chat.tookAdjustment}
        </p>
      )}
      <div className="quick" tabIndex={open ? undefined : 0}>
        {w.chat.quick.map(({ label, prompt }) => (
          <button
            key={label}
            type="button"
            className="button"
            title={prompt}
            disabled={!open}
            onClick={() => send.mutate({ text: prompt, images: [], drafted: false })}
          >
            {label}
          </button>
        ))}
      </div>
      <Form
        className="composer"
        onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
        onDrop={(event) => take(event, event.dataTransfer.files)}
        onSend={() => {
          refusedImages(session.draft).set([]);
          if (written) send.mutate({ text, images, drafted: true });
        }}
      >
        {images.length > 0 && (
          <div className="row images">
            {images.map((image) => (
              <div key={image.id}>
                {image.data && <WholeImage src={urlOf(image)} alt={image.name} />}
                <button
                  type="button"
                  className="remove"
                  aria-label={w.chat.remove(image.name)}
                  onClick={() => removeImages(session.draft, [image.id])}
                >
                  <X />
                </button>
              </div>
            ))}
          </div>
        )}
        <MessageBox
          id={MESSAGE_BOX}
          label={w.chat.message}
          value={text}
          onChange={setText}
          aria-describedby={hint}
          autoFocus={matchMedia("(pointer: fine)").matches}
          // Text copied from a document often comes with an image of itself.
          onPaste={(event) => event.clipboardData.getData("text/plain") || take(event, event.clipboardData.files)}
        />
        <div className="tools">
          <input
            ref={picker}
            type="file"
            accept={IMAGE_TYPES.join()}
            multiple
            hidden
            onChange={(event) => {
              take(event, event.target.files);
              event.target.value = "";
            }}
          />
          <button
            type="button"
            className="button plain icon"
            aria-label={w.chat.attach}
            onClick={() => picker.current?.click()}
          >
            <ImagePlus />
          </button>
          <span id={hint} className="hint grow" role="status">
            {w.chat.hint[activity.kind]}
          </span>
          <button type="submit" className="button primary icon" aria-label={w.send} disabled={!open || !written}>
            <ArrowUp />
          </button>
        </div>
      </Form>
    </>
  );
}
