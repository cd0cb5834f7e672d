package dev.sandwall.firewall.step;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.CaptureFilter;
import dev.sandwall.firewall.traffic.CaptureReport;
import dev.sandwall.firewall.traffic.TracedPacket;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/** Nothing may leave the firewall by an interface while other steps run. */
public record NoLeakStep(String interfaceName, CaptureFilter filter, List<Step> during)
    implements Step {
  private static final String NO_LEAK = "no leak";

  public NoLeakStep {
    during = List.copyOf(during);
  }

  @Override
  public String kind() {
    return "no_leak";
  }

  @Override
  public StepResult run(Lab lab) {
    String title =
        filter.expression().isBlank()
            ? interfaceName
            : interfaceName + " for " + filter.expression();
    try (var capture = lab.capture(interfaceName, filter)) {
      List<StepResult> results = Step.runAll(during, lab);
      StepResult unmeasured = StepResult.of(kind(), title, NO_LEAK, "").withSteps(results);
      try {
        return Status.worstOf(results) == Status.ERROR
            ? unmeasured
            : judge(title, capture.stop()).withSteps(results);
      } catch (SandwallException e) {
        return unmeasured.withProblem(e.problem());
      }
    }
  }

  /** The result of a capture in which nothing should have been seen. */
  public static StepResult judge(String title, CaptureReport report) {
    if (report.frames() == 0) {
      return StepResult.of("no_leak", title, NO_LEAK, NO_LEAK);
    }
    var byRule = new LinkedHashMap<Optional<Rule>, Finding>();
    for (TracedPacket leak : report.leaks()) {
      byRule.merge(
          Optional.ofNullable(leak.decidedBy()),
          new Finding(leak.packet(), 1, "leaked", leak),
          (first, _) ->
              new Finding(first.subject(), first.count() + 1, first.outcome(), first.evidence()));
    }
    String observed = report.frames() + (report.frames() == 1 ? " frame" : " frames") + " leaked";
    return StepResult.of("no_leak", title, NO_LEAK, observed)
        .judged(
            List.of(Expectation.differs(NO_LEAK, observed + " by " + report.interfaceName())),
            List.copyOf(byRule.values()));
  }
}
