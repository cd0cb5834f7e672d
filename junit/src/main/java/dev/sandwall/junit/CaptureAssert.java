package dev.sandwall.junit;

import dev.sandwall.firewall.step.NoLeakStep;
import dev.sandwall.firewall.traffic.CaptureReport;

/** Assertions on what left the firewall by an interface. */
public final class CaptureAssert extends ExplainedAssert<CaptureAssert, CaptureReport> {
  CaptureAssert(CaptureReport report) {
    super(report, CaptureAssert.class);
  }

  /** No frame matched the filter. A failure shows each leak with the rule that let it out. */
  public CaptureAssert hasNoLeak() {
    return require(NoLeakStep.judge(actual.interfaceName(), actual));
  }
}
