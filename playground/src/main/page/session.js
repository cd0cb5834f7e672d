import { SCRIPT_NAME } from "./place.js";
import { base64Url } from "./share.js";

/**
 * @typedef {{time_ms: number, memory_bytes: number, objects: number, threads: number}} Limits
 * @typedef {{wall_ms: number, memory_bytes: number, objects: number, threads: number}} Usage
 * @typedef {{status: string, exit_code: number | null, message: string | null, usage: Usage}} Result
 *
 * @typedef {{type: "queued"}
 *   | {type: "runtime"}
 *   | {type: "stage"}
 *   | {type: "data", stream: "stdout" | "stderr", data: string}
 *   | {type: "progress", usage: Partial<Usage>, reading: boolean}
 *   | {type: "exit", result: Result}
 *   | {type: "error", message: string}} Message
 */

/** One run, over Piston's WebSocket protocol. It ends with one "exit" or "error" message. */
export class Session {
  #socket;
  #over = false;

  /**
   * @param {string} code
   * @param {string | null} token
   * @param {(message: Message) => void} listener
   */
  constructor(code, token, listener) {
    const url = new URL("api/v2/connect", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    // A browser cannot set headers on a WebSocket, and URLs end up in logs.
    const protocols = token
      ? ["piston", `bearer.${base64Url(new TextEncoder().encode(token))}`]
      : [];
    this.#socket = new WebSocket(url, protocols);

    /** @param {Message} message */
    const deliver = (message) => {
      if (this.#over) return;
      this.#over = message.type === "exit" || message.type === "error";
      listener(message);
    };
    this.#socket.addEventListener("open", () => {
      const files = [{ name: SCRIPT_NAME, content: code }];
      this.#send({ type: "init", language: "ruby", version: "*", files, progress: true });
    });
    this.#socket.addEventListener("message", (event) => deliver(JSON.parse(event.data)));
    this.#socket.addEventListener("close", (event) => {
      const tooBig = event.code === 1009;
      const message = tooBig
        ? "the script is too large for this server"
        : "the connection to the server failed; try again";
      deliver({ type: "error", message });
    });
  }

  /** @param {string} data */
  write(data) {
    this.#send({ type: "data", stream: "stdin", data });
  }

  endInput() {
    this.#send({ type: "eof" });
  }

  /** The last output and the "exit" message still arrive. */
  kill() {
    this.#send({ type: "signal", signal: "SIGKILL" });
  }

  /** Nothing more arrives, and the server kills the run. */
  abandon() {
    this.#over = true;
    this.#socket.close();
  }

  /** @param {object} message */
  #send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }
}
