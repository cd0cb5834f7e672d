import { byId, element } from "./dom.js";
import { Editor } from "./editor.js";
import { EXAMPLES, WELCOME } from "./examples.js";
import { pack, unpack } from "./share.js";
import { draft } from "./storage.js";

/**
 * Where the editor's code comes from: the draft, an example or a share link. The fragment says
 * which. Only typing overwrites the draft.
 */
export class Source {
  #menu = byId("examples", HTMLSelectElement);
  #notice = byId("notice", HTMLElement);
  editor = new Editor(byId("editor", HTMLElement), (code) => this.#keep(code));

  constructor() {
    for (const [label, examples] of Object.entries(EXAMPLES)) {
      const options = examples.map(({ id, title }) => new Option(title, id));
      this.#menu.append(Object.assign(element("optgroup", "", ...options), { label }));
    }
    this.#menu.addEventListener("change", () => {
      setFragment(this.#menu.value && `example=${this.#menu.value}`);
      void this.load();
    });
    window.addEventListener("hashchange", () => void this.load());
    byId("share", HTMLButtonElement).addEventListener("click", () => void this.#share());
  }

  /** Shows what the fragment names. It never runs it. */
  async load() {
    const fragment = new URLSearchParams(location.hash.slice(1));
    const packed = fragment.get("code");
    if (packed === null) {
      const example = Object.values(EXAMPLES)
        .flat()
        .find(({ id }) => id === fragment.get("example"));
      return example ? this.#show(example.code, example.id, "") : this.#showDraft("");
    }
    try {
      this.#show(
        await unpack(packed),
        "shared",
        "This code came from a link. Read it, then press Run.",
      );
    } catch {
      this.#showDraft("This link is damaged or too large. Check that all of it was copied.");
    }
  }

  /** @param {string} notice */
  #showDraft(notice) {
    this.#show(draft.get() ?? WELCOME, "", notice);
  }

  /**
   * @param {string} code
   * @param {string} choice
   * @param {string} notice
   */
  #show(code, choice, notice) {
    this.editor.show(code);
    this.#menu.value = choice;
    this.#notice.textContent = notice;
  }

  /** @param {string} code */
  #keep(code) {
    const saved = draft.set(code);
    this.#notice.textContent = saved
      ? ""
      : "This browser cannot save your draft. Use Share to keep it.";
    this.#menu.value = "";
    if (location.hash) setFragment("");
  }

  async #share() {
    setFragment(`code=${await pack(this.editor.code)}`);
    try {
      await navigator.clipboard.writeText(location.href);
      this.#notice.textContent = "Link copied. The code is in the link: the server stores nothing.";
    } catch {
      this.#notice.textContent = "Copy the link from the address bar. The code is in the link.";
    }
  }
}

/** @param {string} fragment */
function setFragment(fragment) {
  const url = new URL(location.href);
  url.hash = fragment;
  history.replaceState(null, "", url);
}
