package dev.sandwall.firewall.analysis.coverage;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.step.StepResult;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A step with work before and after it, by which a test is watched or changed from outside. */
record Around(Step step, Consumer<Lab> before, Consumer<Lab> after) implements Step {
  /** The test with each of its steps replaced. */
  static FirewallTest steps(FirewallTest test, UnaryOperator<Step> replace) {
    return withSteps(test, test.steps().stream().map(replace).toList());
  }

  static FirewallTest withSteps(FirewallTest test, List<Step> steps) {
    return new FirewallTest(
        test.name(), test.location(), test.topology(), test.users(), test.rules(), steps);
  }

  @Override
  public String kind() {
    return step.kind();
  }

  @Override
  public @Nullable Location location() {
    return step.location();
  }

  @Override
  public StepResult run(Lab lab) {
    before.accept(lab);
    StepResult result = step.run(lab);
    if (result.status() != Status.ERROR) {
      after.accept(lab);
    }
    return result;
  }
}
