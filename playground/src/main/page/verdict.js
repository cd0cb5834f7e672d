import { byId } from "./dom.js";

/** @typedef {"idle" | "busy" | "ok" | "limit" | "failed"} State */

/** @type {Record<string, [State, string]>} */
const ENDINGS = {
  ok: ["ok", "Finished"],
  error: ["failed", "Failed"],
  syntax_error: ["failed", "Syntax error"],
  refused: ["failed", "Refused"],
  sandbox_failure: ["failed", "Sandbox failure"],
  time_limit: ["limit", "Time limit"],
  memory_limit: ["limit", "Memory limit"],
  object_limit: ["limit", "Object limit"],
  thread_limit: ["limit", "Thread limit"],
  output_limit: ["limit", "Output limit"],
};

/** The line under the output that says how the run is going, or how it ended. */
export class Verdict {
  #jump = byId("jump", HTMLButtonElement);
  #line = 1;

  /** @param {(line: number) => void} goToLine */
  constructor(goToLine) {
    this.#jump.addEventListener("click", () => goToLine(this.#line));
  }

  /**
   * @param {State} state
   * @param {string} headline
   */
  show(state, headline, detail = "") {
    byId("verdict", HTMLElement).dataset.state = state;
    byId("headline", HTMLElement).textContent = headline;
    byId("detail", HTMLElement).textContent = detail;
    this.#jump.hidden = true;
  }

  /**
   * @param {import("./session.js").Result} result
   * @param {number | null} line where it failed
   */
  showResult(result, line) {
    const [state, headline] = ENDINGS[result.status] ?? ["failed", result.status];
    this.show(state, headline, result.message ?? `exit code ${result.exit_code}`);
    if (line !== null) {
      this.#line = line;
      this.#jump.textContent = `Go to line ${line}`;
      this.#jump.hidden = false;
    }
  }
}
