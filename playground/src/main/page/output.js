import { byId, element } from "./dom.js";
import { lineOf, PLACE } from "./place.js";

/** @typedef {{stream: "stdout" | "stderr" | "stdin", text: string}} Piece */

// Laying out more than this freezes the page.
const MAX_CHARACTERS = 40_000;
const MAX_PIECES = 2000;

/** What a script wrote and was told, in order. It only ever becomes text nodes. */
export class Output {
  #log = byId("output", HTMLPreElement);
  #trimmed = byId("trimmed", HTMLElement);
  /** @type {Piece[]} */
  #pieces = [];
  /** How many pieces have been drawn, or passed over. */
  #drawn = 0;
  #charactersShown = 0;
  #frame = 0;
  #goToLine;

  /** @param {(line: number) => void} goToLine */
  constructor(goToLine) {
    this.#goToLine = goToLine;
    byId("download", HTMLButtonElement).addEventListener("click", () => this.#download());
  }

  clear() {
    this.#pieces = [];
    this.#drawn = 0;
    this.#charactersShown = 0;
    this.#log.replaceChildren();
    this.#trimmed.hidden = true;
  }

  /** @param {Piece} piece */
  add(piece) {
    this.#pieces.push(piece);
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  /** Draws what is left and links errors to their lines, now that none is half written. */
  finish() {
    this.#draw();
    for (const span of this.#log.querySelectorAll(".stderr")) {
      const parts = span.textContent.split(PLACE);
      if (parts.length === 1) continue;
      span.replaceChildren(...parts.map((part, index) => (index % 2 ? this.#link(part) : part)));
    }
  }

  /** Keeps the end in view across a change of layout, unless the reader has scrolled away. */
  following(/** @type {() => void} */ change) {
    const log = this.#log;
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    change();
    if (atEnd) log.scrollTop = log.scrollHeight;
  }

  #draw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.following(() => {
      for (const { stream, text } of this.#pieces.slice(this.#drawn)) {
        const last = this.#log.lastElementChild;
        if (last?.className === stream) last.append(text);
        else this.#log.append(element("span", stream, text));
        this.#charactersShown += text.length;
      }
      this.#drawn = this.#pieces.length;
      this.#trim();
    });
  }

  #trim() {
    let pieces = this.#log.childElementCount;
    while (this.#charactersShown > MAX_CHARACTERS || pieces > MAX_PIECES) {
      const first = /** @type {Element} */ (this.#log.firstElementChild);
      const text = first.textContent;
      const excess = this.#charactersShown - MAX_CHARACTERS;
      const cut = pieces > MAX_PIECES ? text.length : Math.min(excess, text.length);
      if (cut === text.length) {
        first.remove();
        pieces--;
      } else {
        first.textContent = text.slice(cut);
      }
      this.#charactersShown -= cut;
      this.#trimmed.hidden = false;
    }
  }

  /** @param {string} place */
  #link(place) {
    const link = element("button", "link", place);
    link.addEventListener("click", () => this.#goToLine(lineOf(place)));
    return link;
  }

  #download() {
    const link = element("a", "");
    const texts = this.#pieces.map((piece) => piece.text);
    link.href = URL.createObjectURL(new Blob(texts, { type: "text/plain" }));
    link.download = "output.txt";
    link.click();
    URL.revokeObjectURL(link.href);
  }
}
