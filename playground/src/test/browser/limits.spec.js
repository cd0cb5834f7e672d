import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { server, test } from "./playground.js";

for (const { example, headline, detail, meter } of [
  { example: "objects", headline: "Object limit", detail: "200,000", meter: "Objects" },
  { example: "memory", headline: "Memory limit", detail: "128 MiB", meter: "Memory" },
  { example: "threads", headline: "Thread limit", detail: "16 threads", meter: "Threads" },
  { example: "loop", headline: "Time limit", detail: "300 ms", meter: "Time" },
]) {
  test(`names the ${headline.toLowerCase()} and marks its meter`, async ({ playground, page }) => {
    await playground.open(example === "loop" ? server("BRIEF") : "/");
    await playground.examples.selectOption(example);
    await playground.button("Run").click();

    await expect(playground.headline).toHaveText(headline);
    await expect(playground.detail).toContainText(detail);
    await expect(page.locator(".exceeded")).toHaveAccessibleName(meter);
  });
}

test("names the output limit, shows the end and offers all of it", async ({ playground, page }) => {
  await playground.open();
  await playground.run('puts "first"; loop { puts "y" * 99 }');
  await expect(playground.headline).toHaveText("Output limit");
  await expect(playground.output).not.toContainText("first");

  const download = page.waitForEvent("download");
  await playground.button("Download all output").click();
  const saved = await readFile(await (await download).path(), "utf8");
  expect(saved.length).toBe(2 ** 20);
  expect(saved.slice(0, 7)).toBe("first\ny");
});

test("names a full disk, a refusal and a syntax error, each with its line", async ({
  playground,
}) => {
  await playground.open();
  for (const { code, headline, detail } of [
    { code: 'File.write("big", "x" * 20_000_000)', headline: "Failed", detail: "ENOSPC" },
    { code: 'system("true")', headline: "Refused", detail: "system" },
    { code: "puts(1))", headline: "Syntax error", detail: "syntax error" },
  ]) {
    await playground.run(`# first line\n${code}`);

    await expect(playground.headline).toHaveText(headline);
    await expect(playground.detail).toContainText(detail);
    await expect(playground.button("Go to line 2")).toBeVisible();
  }
});

test("the examples that should work do", async ({ playground }) => {
  await playground.open();
  for (const { example, output } of [
    { example: "streaming", output: "Lift-off!" },
    { example: "mandelbrot", output: "@@@@@@@@" },
    { example: "library", output: '"ruby": "' },
  ]) {
    await playground.examples.selectOption(example);
    await playground.button("Run").click();

    await expect(playground.output).toContainText(output);
    await expect(playground.headline).toHaveText("Finished");
  }
});
