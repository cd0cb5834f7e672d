package dev.sandwall.firewall.report;

import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestResult;
import java.io.IOException;
import java.time.Duration;

/** Writes results, as they come, to a writer that its maker chose. */
public interface Reporter {
  default void start(int tests) throws IOException {}

  void add(TestResult result) throws IOException;

  void finish(Summary summary, Duration elapsed) throws IOException;
}
