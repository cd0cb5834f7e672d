import { expect } from "@playwright/test";
import axe from "axe-core";
import { test } from "./playground.js";

for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
  test(`${colorScheme} breaks no accessibility rule`, async ({ playground, page }) => {
    await page.emulateMedia({ colorScheme });
    await playground.open("/#example=exception");
    await playground.editor.press("Control+Enter");
    await expect(playground.headline).toHaveText("Failed");

    await page.evaluate(axe.source);
    const faults = "axe.run().then((r) => r.violations.map((v) => [v.id, v.nodes[0].html]))";
    expect(await page.evaluate(faults)).toEqual([]);
  });
}

test("the theme follows the system until it is switched", async ({ playground, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await playground.open();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(22, 20, 18)");

  await playground.button("Switch between light and dark").click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(244, 239, 230)");
});

test("Tab indents, and after Escape it leaves the editor", async ({ playground, page }) => {
  await playground.open();
  await playground.write("x");
  await page.keyboard.press("Tab");
  expect(await playground.editor.textContent()).toBe("  x");

  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(playground.output).toBeFocused();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 640 }, isMobile: true, hasTouch: true });

  test("everything is in view and works by touch", async ({ playground, page }) => {
    await playground.open("/#example=input");
    await playground.button("Run").tap();
    await playground.input.fill("Ada");
    await playground.button("Send").tap();

    await expect(playground.output).toContainText("Hello, Ada!");
    for (const part of [
      playground.button("Run"),
      playground.headline,
      playground.meter("Threads"),
    ]) {
      await expect(part).toBeInViewport({ ratio: 1 });
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  });
});
