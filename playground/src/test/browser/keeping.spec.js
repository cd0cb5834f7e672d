import { deflateSync } from "node:zlib";
import { expect } from "@playwright/test";
import { Playground, test } from "./playground.js";

/** @param {string} code */
const linkTo = (code) => `/#code=${deflateSync(code).toString("base64url")}`;

test("the draft survives a reload, an example and a link", async ({ playground, page }) => {
  await playground.open();
  await playground.write("puts :mine");
  await page.reload();
  await expect(playground.editor).toHaveText("puts :mine");

  await playground.examples.selectOption("fork");
  await page.reload();
  await expect(playground.editor).toHaveText("loop { fork }");
  await page.goto(linkTo("puts :theirs"));
  await expect(playground.editor).toHaveText("puts :theirs");

  await playground.examples.selectOption("My draft");
  await expect(playground.editor).toHaveText("puts :mine");
});

test("a share link carries the code, and opening it runs nothing", async ({
  playground,
  page,
  browser,
}) => {
  const code = 'puts "é 😀 & # + <b>"';
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await playground.open();
  await playground.write(code);
  await playground.button("Share").click();
  await expect(playground.notice).toContainText("Link copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).toMatch(/^http:\/\/[\d.:]+\/#code=[\w-]+$/);

  const friend = new Playground(await browser.newPage());
  let sockets = 0;
  friend.page.on("websocket", () => sockets++);
  await friend.open(link);
  await expect(friend.editor).toHaveText(code);
  await expect(friend.headline).toHaveText("Ready");

  await friend.button("Run").click();
  await expect(friend.output).toHaveText("é 😀 & # + <b>");
  expect(sockets).toBe(1);
  await friend.page.close();
});

test("a link that is cut short or inflates too far is explained", async ({ playground, page }) => {
  for (const link of [linkTo("puts :theirs").slice(0, -4), linkTo("#".repeat(5_000_000))]) {
    await page.goto("about:blank");
    await playground.open(link);

    await expect(playground.notice).toContainText("damaged or too large");
    await expect(playground.editor).toContainText("Planet");
  }
});
