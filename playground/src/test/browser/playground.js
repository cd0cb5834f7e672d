import { test as base, expect } from "@playwright/test";

/** @import {Fixtures, PlaywrightTestArgs} from "@playwright/test" */

/** The page, as its user sees it. */
export class Playground {
  /** @param {import("@playwright/test").Page} page */
  constructor(page) {
    this.page = page;
    this.editor = page.getByRole("textbox", { name: "Ruby code" });
    this.output = page.getByRole("log");
    this.input = page.getByRole("textbox", { name: "Standard input" });
    this.examples = page.getByRole("combobox", { name: "Examples" });
    this.headline = page.locator("#headline");
    this.detail = page.locator("#detail");
    this.notice = page.locator("#notice");
  }

  /** @param {string | undefined} url */
  async open(url = "/") {
    await this.page.goto(url);
    await expect(this.meter("Time")).toBeVisible();
  }

  /** @param {string} name */
  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** @param {string} name */
  meter(name) {
    return this.page.getByRole("meter", { name });
  }

  /** @param {string} code */
  async write(code) {
    await this.editor.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(code);
  }

  /** @param {string} code */
  async run(code) {
    await this.write(code);
    await this.editor.press("Control+Enter");
  }
}

/**
 * Fails a test in which the page throws, breaks its content security policy or asks another host.
 *
 * @type {Fixtures<{playground: Playground}, object, PlaywrightTestArgs>}
 */
const fixtures = {
  playground: async ({ page }, use) => {
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (/Content Security Policy|Trusted/.test(message.text())) faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().includes("//127.0.0.1:")) faults.push(request.url());
    });
    await use(new Playground(page));
    expect(faults).toEqual([]);
  },
};

export const test = base.extend(fixtures);

/** @param {"BRIEF" | "SINGLE" | "LOCKED"} name */
export function server(name) {
  const url = process.env[`PLAYGROUND_${name}`];
  if (!url) throw new Error("run these tests through BrowserTest.java");
  return url;
}
