package dev.sandwall.junit;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.report.Explanation;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Status;
import org.assertj.core.api.AbstractAssert;

/** Assertions on a whole test. */
public final class TestAssert extends AbstractAssert<TestAssert, TestResult> {
  TestAssert(TestResult result) {
    super(result, TestAssert.class);
  }

  /**
   * Every expectation was observed to hold.
   *
   * @throws SandwallException if the test has no result: that is an error, not a failure
   */
  public TestAssert passed() {
    if (actual.problem() != null) {
      throw new SandwallException(actual.problem());
    }
    if (actual.status() != Status.PASSED) {
      failWithMessage("%s%n%s", actual.name(), Explanation.of(actual));
    }
    return this;
  }
}
