// A small picture that opens whole, in a dialog.

import { type ReactNode, useState } from "react";
import { createPortal } from "react-dom";
import { useWords } from "../words/index.ts";
import { Dialog } from "./dialog.tsx";

/** `alt` names the button and the dialog. The rules of the place where it stands size the small picture. */
export function WholeImage({ src, alt }: { src: string; alt: string }): ReactNode {
  const w = useWords();
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="thumbnail" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <img src={src} alt={alt || w.image.untitled} loading="lazy" />
      </button>
      {/* At the end of the page, where the rules for the small picture do not reach it. */}
      {open && createPortal(<Opened src={src} alt={alt} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}

function Opened({ src, alt, onClose }: { src: string; alt: string; onClose(): void }): ReactNode {
  const w = useWords();
  const [actual, setActual] = useState(false);
  return (
    <Dialog title={alt || w.image.untitled} className="whole-image" onClose={onClose}>
      <div className={actual ? "canvas" : "canvas fitted"} tabIndex={0}>
        <img src={src} alt={alt} />
      </div>
      <div className="row end">
        <button type="button" className="button" onClick={() => setActual(!actual)}>
          {actual ? w.image.fit : w.image.actual}
        </button>
      </div>
    </Dialog>
  );
}
