package dev.sandwall.junit;

import dev.sandwall.firewall.step.StepResult;

/** Assertions on a step of any kind that a suite can hold. */
public final class StepAssert extends ExplainedAssert<StepAssert, StepResult> {
  StepAssert(StepResult result) {
    super(result, StepAssert.class);
  }

  public StepAssert passed() {
    return require(actual);
  }
}
