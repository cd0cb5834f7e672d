import { expect } from "@playwright/test";
import { Playground, server, test } from "./playground.js";

test("runs the welcome script, highlighted, and shows what it used", async ({
  playground,
  page,
}) => {
  await playground.open();
  await expect(page.locator(".tok-keyword").first()).toHaveText("do");
  await playground.button("Run").click();

  await expect(playground.headline).toHaveText("Finished");
  await expect(playground.output).toContainText("Mars     ●●\n");
  await expect(playground.meter("Time")).toContainText(/\d m?s of 90 s/);
  await expect(playground.meter("Memory")).toContainText(/\d of 128 MiB/);
  await expect(playground.meter("Objects")).toContainText(/\dK? of 200K/);
  await expect(playground.meter("Threads")).toContainText("1 of 16");
});

test("streams both outputs, told apart, until it is stopped", async ({ playground }) => {
  await playground.open();
  await playground.run(
    'puts "out"; warn "err"; 3.times { Thread.new { sleep } }; loop { sleep 1 }',
  );

  await expect(playground.output.locator(".stdout")).toHaveText("out");
  await expect(playground.output.locator(".stderr")).toHaveText("err");
  await expect(playground.meter("Threads")).toContainText("4 of 16");
  await expect(playground.headline).toHaveText("Running");

  await playground.button("Stop").click();
  await expect(playground.headline).toHaveText("Stopped");
  await expect(playground.output).toContainText("out");
  await expect(playground.button("Stop")).toBeDisabled();
});

test("gets is answered as the script runs, by keyboard alone", async ({ playground, page }) => {
  await playground.open();
  await playground.run('print "Name? "; puts gets.upcase; p gets');

  await expect(playground.input).toBeFocused();
  await page.keyboard.type("zoë\n");
  await expect(playground.output).toHaveText("Name? zoë\nZOË");
  await page.keyboard.press("Control+d");

  await expect(playground.headline).toHaveText("Finished");
  await expect(playground.output).toHaveText("Name? zoë\nZOË\nnil");
  await expect(playground.editor).toBeFocused();
});

test("running again replaces the run, and leaving kills it", async ({
  playground,
  page,
  request,
}) => {
  const metrics = async () => (await request.get("/metrics")).text();
  await playground.open();
  await playground.run('loop { puts "old"; sleep 0.01 }');
  await expect(playground.output).toContainText("old");

  await playground.run('puts "new"; sleep');
  await expect(playground.output).toHaveText("new");
  await expect.poll(metrics).toContain("sandwall_running 1\n");

  await page.goto("about:blank");
  await expect.poll(metrics).toContain("sandwall_running 0\n");
});

test("output holding HTML stays text", async ({ playground, page }) => {
  const html = '<img src=x onerror="document.title=1"><script>document.title=1</script>&amp;';
  await playground.open();
  await playground.run(`html = '${html}'; puts html; raise html`);

  await expect(playground.headline).toHaveText("Failed");
  await expect(playground.output.locator(".stdout")).toHaveText(html);
  await expect(playground.output.locator(".stderr")).toContainText(html);
  await expect(playground.detail).toContainText(html);
  await expect(page.locator("main img, main script")).toHaveCount(0);
  await expect(page).toHaveTitle(/Ruby playground/);
});

test("an error links to its line", async ({ playground, page }) => {
  await playground.open();
  await playground.run("def half(n)\n  n / 0\nend\n\nhalf(4)");
  await expect(page.locator(".failed-line")).toHaveText("n / 0");

  await playground.button("main.rb:5").click();
  await expect(page.locator(".cm-activeLineGutter")).toHaveText("5");
  await playground.button("Go to line 2").click();
  await expect(page.locator(".cm-activeLineGutter")).toHaveText("2");
  await expect(playground.editor).toBeFocused();
});

test("says that it is queued, or why it was turned away", async ({ playground, context }) => {
  const second = new Playground(await context.newPage());
  const third = new Playground(await context.newPage());
  for (const [tab, headline] of /** @type {const} */ ([
    [playground, "Running"],
    [second, "Queued"],
    [third, "Could not run"],
  ])) {
    await tab.open(server("SINGLE"));
    await tab.run("sleep");
    await expect(tab.headline).toHaveText(headline);
  }
  await expect(third.detail).toContainText("too many runs");

  await playground.editor.press("Control+.");
  await expect(second.headline).toHaveText("Running");
});

test("asks for the token, again if it is wrong", async ({ playground, page }) => {
  await page.goto(server("LOCKED"));
  const token = page.getByLabel("Token", { exact: true });
  await token.fill("wrong");
  await token.press("Enter");
  await expect(page.getByRole("dialog")).toContainText("not accepted");
  await token.fill("s3cret/+=");
  await token.press("Enter");

  await playground.run("puts 6 * 7");
  await expect(playground.output).toHaveText("42");
});
