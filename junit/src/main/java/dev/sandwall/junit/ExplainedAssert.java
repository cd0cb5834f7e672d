package dev.sandwall.junit;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.report.Explanation;
import dev.sandwall.firewall.report.Palette;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.step.StepResult;
import org.assertj.core.api.AbstractAssert;

/** An assertion that fails in the words of "sandwall test". */
public abstract class ExplainedAssert<S extends ExplainedAssert<S, A>, A>
    extends AbstractAssert<S, A> {
  ExplainedAssert(A actual, Class<?> type) {
    super(actual, type);
  }

  /** A step with no result throws {@link SandwallException}: it is an error, not a failure. */
  final S require(StepResult step) {
    if (step.problem() != null) {
      throw new SandwallException(step.problem());
    }
    for (StepResult inner : step.steps()) {
      if (inner.status() == Status.ERROR) {
        require(inner);
      }
    }
    if (step.status() != Status.PASSED) {
      failWithMessage("%n%s", new Explanation(Palette.PLAIN, false).step(step, 0));
    }
    return myself;
  }
}
