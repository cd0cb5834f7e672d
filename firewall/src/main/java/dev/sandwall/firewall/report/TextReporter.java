package dev.sandwall.firewall.report;

import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Status;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;

/** For people: what went wrong, or with verbose everything, and then the totals. */
public final class TextReporter implements Reporter {
  private final Writer out;
  private final Palette palette;
  private final boolean verbose;

  public TextReporter(Writer out, Palette palette, boolean verbose) {
    this.out = out;
    this.palette = palette;
    this.verbose = verbose;
  }

  @Override
  public void add(TestResult result) throws IOException {
    if (result.status() == Status.PASSED && !verbose) {
      return;
    }
    String label =
        switch (result.status()) {
          case PASSED -> "PASS";
          case FAILED -> "FAIL";
          case ERROR -> "ERROR";
        };
    out.write(palette.of(result.status(), label) + " " + Palette.safe(result.name()) + "\n");
    out.write(new Explanation(palette, verbose).test(result, 1) + "\n");
    out.flush();
  }

  @Override
  public void finish(Summary summary, Duration elapsed) throws IOException {
    Status worst =
        summary.errors() > 0 ? Status.ERROR : summary.failed() > 0 ? Status.FAILED : Status.PASSED;
    String errors = summary.errors() == 1 ? "1 error" : summary.errors() + " errors";
    String totals = summary.passed() + " passed, " + summary.failed() + " failed, " + errors;
    out.write(palette.of(worst, totals) + palette.faint(" (" + elapsed.toMillis() + " ms)") + "\n");
    out.flush();
  }
}
