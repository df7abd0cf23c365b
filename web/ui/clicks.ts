// Keeps a click or a key that was meant for one control from reaching the one that takes its place.
// base.css does the other half: a button takes no click in its first moments, nor while clicks are held.

/** The longest time between the clicks of a double click, as most systems have it. */
const HOLD_MS = 500;
/** A hand that rests moves the pointer less than this many pixels. */
const AT_REST = 8;

/** Where the last click was, until the pointer leaves it or a key is pressed. */
let resting: { x: number; y: number } | null = null;
/** What the last click was on, unless it has changed something. Only that takes the next click of a double click. */
let clicked: Element | null = null;
let timer: number | undefined;

/** No button takes a click for a moment, if the pointer is still where it last clicked. */
export function holdClicks(): void {
  if (!resting) return;
  clicked = null;
  document.documentElement.toggleAttribute("data-clicks-held", true);
  clearTimeout(timer);
  timer = window.setTimeout(release, HOLD_MS);
}

function release(): void {
  document.documentElement.removeAttribute("data-clicks-held");
}

function leave(): void {
  resting = null;
  release();
}

export function watchClicks(): void {
  const capture = { capture: true };
  addEventListener(
    "click",
    (event) => {
      // A click that a key or a script made has no count.
      if (event.detail === 0) return;
      const control = (event.target as Element).closest("button, a, summary, label");
      if (event.detail > 1 && control && control !== clicked) {
        event.preventDefault();
        event.stopPropagation();
        return;
      }
      clicked = control;
      resting = { x: event.clientX, y: event.clientY };
    },
    capture,
  );
  addEventListener("pointermove", ({ clientX, clientY }) => {
    if (resting && Math.hypot(clientX - resting.x, clientY - resting.y) > AT_REST) leave();
  });
  addEventListener(
    "keydown",
    (event) => {
      leave();
      // An Enter that is held down would press every button that gets the focus.
      if (event.repeat && event.key === "Enter" && event.target instanceof HTMLButtonElement) event.preventDefault();
    },
    capture,
  );
}
