package dev.sandwall.firewall.run;

import dev.sandwall.firewall.Problem;

/**
 * How many tests ended in each way.
 *
 * @param unmeasured how many of the errors are no fault of the input
 */
public record Summary(int passed, int failed, int errors, int unmeasured) {
  public static final Summary EMPTY = new Summary(0, 0, 0, 0);

  public Summary plus(TestResult result) {
    Problem problem = result.problem();
    int measurement = problem != null && !problem.kind().isInput() ? 1 : 0;
    return switch (result.status()) {
      case PASSED -> new Summary(passed + 1, failed, errors, unmeasured);
      case FAILED -> new Summary(passed, failed + 1, errors, unmeasured);
      case ERROR -> new Summary(passed, failed, errors + 1, unmeasured + measurement);
    };
  }

  public int total() {
    return passed + failed + errors;
  }
}
