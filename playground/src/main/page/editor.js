import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import {
  bracketMatching,
  indentOnInput,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { ruby } from "@codemirror/legacy-modes/mode/ruby";
import { StateEffect, StateField, Transaction } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** @type {import("@codemirror/state").StateEffectType<number | null>} */
const markLine = StateEffect.define();

/** The line at which the last run failed, until the next edit. */
const failedLine = StateField.define({
  create: () => Decoration.none,
  update(marks, transaction) {
    const mark = transaction.effects.find((effect) => effect.is(markLine));
    if (!mark) return transaction.docChanged ? Decoration.none : marks;
    if (mark.value === null) return Decoration.none;
    return Decoration.set(Decoration.line({ class: "failed-line" }).range(mark.value));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Left to Chromium, typing over a selection makes a style attribute, which the policy forbids. */
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data, isComposing }, view) {
    const { from, to, empty } = view.state.selection.main;
    if (inputType !== "insertText" || !data || isComposing || empty) return false;
    const typed = () =>
      view.state.update(view.state.replaceSelection(data), {
        userEvent: "input.type",
        scrollIntoView: true,
      });
    const handlers = view.state.facet(EditorView.inputHandler);
    if (!handlers.some((handler) => handler(view, from, to, data, typed))) view.dispatch(typed());
    return true;
  },
});

const look = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.6" },
  ".cm-content": { padding: "0.75rem 0", caretColor: "var(--text)" },
  ".cm-gutters": { border: "none", backgroundColor: "var(--pane)", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.6rem", paddingRight: "0.6rem" },
  ".cm-activeLineGutter": { backgroundColor: "transparent", color: "var(--text)" },
  ".failed-line": {
    backgroundColor: "color-mix(in srgb, var(--red) 12%, transparent)",
    boxShadow: "inset 2px 0 var(--red)",
  },
});

export class Editor {
  #view;

  /**
   * @param {HTMLElement} parent
   * @param {(code: string) => void} onEdit told of the user's changes, not of {@link show}
   */
  constructor(parent, onEdit) {
    const nonce = document.querySelector("script")?.nonce ?? "";
    this.#view = new EditorView({
      parent,
      extensions: [
        lineNumbers(),
        highlightActiveLineGutter(),
        // Shared code must not hide behind invisible or direction-changing characters.
        highlightSpecialChars(),
        history(),
        indentOnInput(),
        bracketMatching(),
        closeBrackets(),
        StreamLanguage.define(ruby),
        syntaxHighlighting(classHighlighter),
        keymap.of([
          // Ctrl+Enter is the page's.
          { key: "Mod-Enter", run: () => true },
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
          indentWithTab,
        ]),
        failedLine,
        typingOver,
        look,
        EditorView.lineWrapping,
        EditorView.cspNonce.of(nonce),
        EditorView.contentAttributes.of({ "aria-label": "Ruby code" }),
        EditorView.updateListener.of((update) => {
          const typed = update.transactions.some((step) => !step.annotation(Transaction.remote));
          if (update.docChanged && typed) onEdit(this.code);
        }),
      ],
    });
  }

  get code() {
    return this.#view.state.doc.toString();
  }

  /**
   * Replaces the code, as one step that can be undone.
   *
   * @param {string} code
   */
  show(code) {
    const length = this.#view.state.doc.length;
    this.#view.dispatch({
      changes: { from: 0, to: length, insert: code },
      selection: { anchor: 0 },
      scrollIntoView: true,
      annotations: [
        Transaction.remote.of(true),
        Transaction.addToHistory.of(length > 0),
        isolateHistory.of("full"),
      ],
    });
  }

  /** @param {number | null} number */
  markFailure(number) {
    this.#view.dispatch({ effects: markLine.of(number === null ? null : this.#line(number).from) });
  }

  /** @param {number} number */
  goToLine(number) {
    const { from, to } = this.#line(number);
    this.#view.dispatch({
      selection: { anchor: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    this.focus();
  }

  focus() {
    this.#view.focus();
  }

  /** @param {number} number */
  #line(number) {
    const { doc } = this.#view.state;
    return doc.line(Math.min(Math.max(number, 1), doc.lines));
  }
}
