package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.report.Reporter;
import dev.sandwall.firewall.run.RunOptions;
import dev.sandwall.firewall.run.Runner;
import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestCase;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.suite.SuiteReader;
import java.io.BufferedWriter;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Reads and runs suites for a command, with a progress line between its reports. */
final class Suites {
  private final Terminal terminal;
  private final Progress progress;

  Suites(Terminal terminal) {
    this.terminal = terminal;
    this.progress = new Progress(terminal);
  }

  static SuiteReader reader(boolean nse) {
    // A method reference would load the sandbox's classes for every suite.
    return new SuiteReader(nse, Map.of("ruby", (step, net, at) -> RubyStep.read(step, net, at)));
  }

  /** Standard output, for a reporter. */
  Writer output() {
    return new BufferedWriter(
        new FilterWriter(new OutputStreamWriter(terminal.out(), UTF_8)) {
          @Override
          public void write(char[] text, int offset, int length) throws IOException {
            progress.erase();
            super.write(text, offset, length);
          }
        });
  }

  Summary run(
      List<TestCase> tests, RunOptions options, List<Reporter> reporters, boolean showProgress)
      throws IOException {
    long start = System.nanoTime();
    for (Reporter reporter : reporters) {
      reporter.start(tests.size());
    }
    Summary summary = Summary.EMPTY;
    try (progress;
        var results = new Runner(options).start(tests)) {
      while (results.hasNext()) {
        if (showProgress) {
          progress.show(summary.total() + "/" + tests.size() + " tests");
        }
        TestResult result = results.next();
        summary = summary.plus(result);
        for (Reporter reporter : reporters) {
          reporter.add(result);
        }
      }
    }
    for (Reporter reporter : reporters) {
      reporter.finish(summary, Duration.ofNanos(System.nanoTime() - start));
    }
    if (terminal.out().checkError()) {
      throw new IOException("cannot write the report to standard output");
    }
    return summary;
  }
}
