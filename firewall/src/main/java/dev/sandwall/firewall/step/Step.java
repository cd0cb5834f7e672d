package dev.sandwall.firewall.step;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something done in a lab, and what is expected of it. */
public interface Step {
  /** Its key in a suite. */
  String kind();

  /**
   * Does it. An unmet expectation is a failed result.
   *
   * @throws SandwallException if there is no result
   */
  StepResult run(Lab lab);

  /** Where the user wrote it. */
  default @Nullable Location location() {
    return null;
  }

  default Step at(Location place) {
    return new Placed(this, place);
  }

  /** Runs steps in order. A failed one does not stop the rest; one with no result does. */
  static List<StepResult> runAll(List<Step> steps, Lab lab) {
    var results = new ArrayList<StepResult>();
    for (Step step : steps) {
      StepResult result;
      try {
        result = step.run(lab);
      } catch (SandwallException e) {
        result = StepResult.of(step.kind(), "", "", "").withProblem(e.problem());
      }
      results.add(result.at(step.location()));
      if (result.status() == Status.ERROR) {
        break;
      }
    }
    return results;
  }

  /** A step that knows its place in a suite. */
  record Placed(Step step, Location location) implements Step {
    @Override
    public String kind() {
      return step.kind();
    }

    @Override
    public StepResult run(Lab lab) {
      return step.run(lab);
    }
  }
}
