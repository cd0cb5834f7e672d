package dev.sandwall.firewall.report;

import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Status;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;

/** The Test Anything Protocol, version 13. */
public final class TapReporter implements Reporter {
  private final Writer out;
  private int number;

  public TapReporter(Writer out) {
    this.out = out;
  }

  @Override
  public void start(int tests) throws IOException {
    out.write("TAP version 13\n1.." + tests + "\n");
  }

  @Override
  public void add(TestResult result) throws IOException {
    // Unescaped, a "# TODO" in a name would turn a failure into a pass.
    String name = Palette.safe(result.name()).replace("\\", "\\\\").replace("#", "\\#");
    out.write(
        (result.status() == Status.PASSED ? "ok " : "not ok ") + ++number + " - " + name + "\n");
    for (String line : Explanation.of(result).lines().toList()) {
      out.write("# " + line + "\n");
    }
    out.flush();
  }

  @Override
  public void finish(Summary summary, Duration elapsed) throws IOException {
    out.flush();
  }
}
