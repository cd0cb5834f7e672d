package dev.sandwall.firewall.analysis.coverage;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.step.StepResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Steps that end at the first which does not pass, since one failure notices a change. */
record UntilFailure(List<Step> steps) implements Step {
  static FirewallTest of(FirewallTest test) {
    return Around.withSteps(test, List.of(new UntilFailure(test.steps())));
  }

  @Override
  public String kind() {
    return "steps";
  }

  @Override
  public @Nullable Location location() {
    return null;
  }

  @Override
  public StepResult run(Lab lab) {
    StepResult result = steps.getFirst().run(lab);
    for (int i = 1; i < steps.size() && result.status() == Status.PASSED; i++) {
      result = steps.get(i).run(lab);
    }
    return result;
  }
}
