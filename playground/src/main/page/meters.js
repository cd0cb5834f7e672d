import { byId, element } from "./dom.js";

/** @import {Limits, Usage} from "./session.js" */

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const decimal = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

/**
 * @typedef {object} Gauge
 * @property {string} name
 * @property {string} status the status of a run that passes this limit
 * @property {keyof Usage} used
 * @property {keyof Limits} limit
 * @property {(amount: number) => string} format
 * @property {string} [unit]
 */

/** @type {Gauge[]} */
const GAUGES = [
  {
    name: "Time",
    status: "time_limit",
    used: "wall_ms",
    limit: "time_ms",
    format: (ms) => (ms < 1000 ? `${ms} ms` : `${decimal.format(ms / 1000)} s`),
  },
  {
    name: "Memory",
    status: "memory_limit",
    used: "memory_bytes",
    limit: "memory_bytes",
    format: (bytes) => String(Math.round(bytes / 2 ** 20)),
    unit: " MiB",
  },
  {
    name: "Objects",
    status: "object_limit",
    used: "objects",
    limit: "objects",
    format: compact.format,
  },
  { name: "Threads", status: "thread_limit", used: "threads", limit: "threads", format: String },
];

/**
 * Shows what a run has used against what it may.
 *
 * @param {Limits} limits
 * @param {Partial<Usage>} usage
 * @param {string} [status] how the run ended
 */
export function showMeters(limits, usage, status) {
  const meters = GAUGES.map((gauge) => {
    const used = usage[gauge.used];
    const limit = limits[gauge.limit];
    const exceeded = status === gauge.status;
    const meter = element(
      "div",
      exceeded ? "meter exceeded" : "meter",
      element("div", "", gauge.name),
      element("b", "", used === undefined ? "–" : gauge.format(used)),
      element("span", "", ` of ${gauge.format(limit)}${gauge.unit ?? ""}`),
    );
    const shown = Math.min(used ?? 0, limit);
    meter.role = "meter";
    meter.ariaLabel = gauge.name;
    meter.ariaValueMax = String(limit);
    meter.ariaValueNow = String(shown);
    meter.style.setProperty("--used", `${exceeded ? 100 : (100 * shown) / limit}%`);
    return meter;
  });
  byId("meters", HTMLElement).replaceChildren(...meters);
}
