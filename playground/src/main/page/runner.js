import { byId } from "./dom.js";
import { showMeters } from "./meters.js";
import { Output } from "./output.js";
import { lineOf, PLACE } from "./place.js";
import { Session } from "./session.js";
import { token } from "./storage.js";
import { Verdict } from "./verdict.js";

/** @import {Editor} from "./editor.js" */
/** @import {Limits, Message, Result, Usage} from "./session.js" */

/** Runs the editor's code, and keeps the output pane in step with the run. */
export class Runner {
  #stopButton = byId("stop", HTMLButtonElement);
  #form = byId("input", HTMLFormElement);
  #line = byId("line", HTMLInputElement);
  #editor;
  #output;
  #verdict;
  /** @type {Limits | null} */
  #limits = null;
  /** @type {Session | null} */
  #session = null;
  /** @type {"queued" | "running" | "reading" | "stopping"} */
  #phase = "queued";
  #code = "";
  /** @type {Element | null} */
  #focusAtStart = null;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
    this.#output = new Output((line) => editor.goToLine(line));
    this.#verdict = new Verdict((line) => editor.goToLine(line));
    this.#stopButton.addEventListener("click", () => this.stop());
    byId("eof", HTMLButtonElement).addEventListener("click", () => this.#endInput());
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#write(`${this.#line.value}\n`);
    });
    this.#line.addEventListener("keydown", (event) => {
      if (!event.ctrlKey || event.key !== "d") return;
      event.preventDefault();
      this.#endInput();
    });
  }

  /** @param {Limits} limits */
  setLimits(limits) {
    this.#limits = limits;
    this.#showUsage({});
  }

  /** Starts a run, in place of any that is under way. */
  run() {
    this.#session?.abandon();
    this.#acceptInput(false);
    this.#output.clear();
    this.#editor.markFailure(null);
    this.#showUsage({});
    this.#verdict.show("busy", "Starting");
    this.#stopButton.disabled = false;
    this.#phase = "queued";
    this.#code = this.#editor.code;
    this.#focusAtStart = document.activeElement;
    this.#session = new Session(this.#code, token.get(), (message) => this.#receive(message));
  }

  stop() {
    if (!this.#session) return;
    if (this.#phase === "running" || this.#phase === "reading") {
      this.#phase = "stopping";
      this.#session.kill();
    } else {
      this.#session.abandon();
      this.#end(() => this.#showStopped());
    }
  }

  /** @param {Message} message */
  #receive(message) {
    switch (message.type) {
      case "queued":
        this.#verdict.show("busy", "Queued", "waiting for a free runner");
        break;
      case "stage":
        this.#showRunning(false);
        this.#acceptInput(true);
        break;
      case "data":
        this.#output.add({ stream: message.stream, text: message.data });
        break;
      case "progress":
        this.#showUsage(message.usage);
        this.#showRunning(message.reading);
        break;
      case "exit":
        this.#end(() => this.#showResult(message.result));
        break;
      case "error":
        this.#end(() => this.#verdict.show("failed", "Could not run", message.message));
        break;
    }
  }

  /** @param {boolean} reading whether the script waits for input */
  #showRunning(reading) {
    const phase = reading ? "reading" : "running";
    if (this.#phase === phase || this.#phase === "stopping") return;
    this.#phase = phase;
    if (!reading) return this.#verdict.show("busy", "Running");
    this.#verdict.show("busy", "Waiting for input", "press Enter to send");
    // Someone who has gone back to editing keeps the keyboard.
    if (this.#editor.code === this.#code) this.#line.focus();
  }

  /** @param {Result} result */
  #showResult(result) {
    this.#showUsage(result.usage, result.status);
    if (result.status === "cancelled") return this.#showStopped();
    const place = result.message?.match(PLACE)?.[0];
    const line = place ? lineOf(place) : null;
    if (this.#editor.code === this.#code) this.#editor.markFailure(line);
    this.#verdict.showResult(result, line);
  }

  #showStopped() {
    this.#verdict.show("idle", "Stopped", "you stopped the script");
  }

  /** @param {() => void} showVerdict */
  #end(showVerdict) {
    this.#session = null;
    this.#output.finish();
    this.#output.following(showVerdict);
    this.#acceptInput(false);
    if (document.activeElement === this.#stopButton) this.#restoreFocus();
    this.#stopButton.disabled = true;
  }

  /**
   * @param {Partial<Usage>} usage
   * @param {string} [status]
   */
  #showUsage(usage, status) {
    if (this.#limits) showMeters(this.#limits, usage, status);
  }

  /** @param {boolean} accept */
  #acceptInput(accept) {
    if (!accept && this.#form.contains(document.activeElement)) this.#restoreFocus();
    for (const control of this.#form.elements) control.toggleAttribute("disabled", !accept);
  }

  /** A control that is disabled while it has the focus would strand the keyboard. */
  #restoreFocus() {
    if (this.#focusAtStart instanceof HTMLElement) this.#focusAtStart.focus();
  }

  /** @param {string} text */
  #write(text) {
    this.#session?.write(text);
    this.#output.add({ stream: "stdin", text });
    this.#line.value = "";
  }

  #endInput() {
    if (this.#line.value) this.#write(this.#line.value);
    this.#session?.endInput();
    this.#acceptInput(false);
  }
}
