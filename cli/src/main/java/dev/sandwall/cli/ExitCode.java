package dev.sandwall.cli;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.run.Summary;

/** The exit codes of the firewall commands. The highest that applies wins. */
final class ExitCode {
  static final int OK = 0;
  static final int FAILED = 1;
  static final int BAD_INPUT = 2;
  static final int NOT_MEASURED = 3;

  private ExitCode() {}

  static int of(Summary summary) {
    if (summary.errors() > 0) {
      return summary.unmeasured() > 0 ? NOT_MEASURED : BAD_INPUT;
    }
    return summary.failed() > 0 ? FAILED : OK;
  }

  static int of(Problem problem) {
    return problem.kind().isInput() ? BAD_INPUT : NOT_MEASURED;
  }
}
