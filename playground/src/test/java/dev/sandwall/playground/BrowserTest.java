package dev.sandwall.playground;

import static dev.sandwall.playground.TestServer.AMPLE;
import static dev.sandwall.playground.TestServer.capacity;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Runs the Playwright tests in src/test/browser, against servers that it starts for them. */
class BrowserTest {
  @Test
  void thePlaywrightTestsPass() throws IOException, InterruptedException {
    Access open = Access.loopback(0);
    var small = AMPLE.withMemoryBytes(128 << 20).withObjects(200_000);
    try (var usual = new TestServer(open, capacity(4, 4), small);
        var brief = new TestServer(open, capacity(1, 1), AMPLE.withTime(Duration.ofMillis(300)));
        var single = new TestServer(capacity(1, 1));
        var locked = new TestServer(TestServer.withToken("s3cret/+="), capacity(1, 1), AMPLE)) {
      Path tool = Path.of(System.getProperty("sandwall.root"), "playground/npm-run");
      var playwright = new ProcessBuilder(tool.toString(), "test").redirectErrorStream(true);
      playwright.environment().put("PLAYGROUND", usual.uri().toString());
      playwright.environment().put("PLAYGROUND_BRIEF", brief.uri().toString());
      playwright.environment().put("PLAYGROUND_SINGLE", single.uri().toString());
      playwright.environment().put("PLAYGROUND_LOCKED", locked.uri().toString());

      Process process = playwright.start();
      String report = new String(process.getInputStream().readAllBytes(), UTF_8);

      assertThat(process.waitFor()).as(report).isZero();
      assertThat(report).containsPattern("\\d+ passed").doesNotContain("skipped");
    }
  }
}
