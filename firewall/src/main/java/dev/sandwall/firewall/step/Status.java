package dev.sandwall.firewall.step;

import java.util.List;
import java.util.Locale;

/** How a step or a test ended, from best to worst. */
public enum Status {
  PASSED,
  /** Something other than the expected was observed. */
  FAILED,
  /** There is no result. */
  ERROR;

  public static Status worstOf(List<StepResult> results) {
    Status worst = PASSED;
    for (StepResult result : results) {
      worst = result.status().compareTo(worst) > 0 ? result.status() : worst;
    }
    return worst;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
