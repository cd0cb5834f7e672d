import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

// BrowserTest.java starts the servers and names them in the environment.
export default defineConfig({
  testDir: "src/test/browser",
  outputDir: "target/playwright",
  reporter: "list",
  forbidOnly: true,
  workers: 1,
  // Scripts run at the lowest priority, so a busy machine needs patience.
  timeout: 180_000,
  globalTimeout: 1_200_000,
  expect: { timeout: 60_000 },
  use: {
    baseURL: process.env.PLAYGROUND,
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
