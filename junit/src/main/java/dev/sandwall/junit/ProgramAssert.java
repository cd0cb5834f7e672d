package dev.sandwall.junit;

import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.Finding;
import dev.sandwall.firewall.step.StepResult;
import dev.sandwall.firewall.traffic.ProgramReport;
import java.util.List;
import java.util.Objects;

/** Assertions on a program. A failure shows its output, and what the rules dropped meanwhile. */
public final class ProgramAssert extends ExplainedAssert<ProgramAssert, ProgramReport> {
  ProgramAssert(ProgramReport report) {
    super(report, ProgramAssert.class);
  }

  public ProgramAssert succeeded() {
    return exitedWith(0);
  }

  public ProgramAssert exitedWith(int code) {
    String observed = actual.exitCode() == null ? "running" : "exit " + actual.exitCode();
    return Objects.equals(actual.exitCode(), code) ? this : differs("exit " + code, observed);
  }

  /** Its standard output or error contains this. */
  public ProgramAssert printed(String text) {
    return actual.output().contains(text)
        ? this
        : differs("output with \"" + text + "\"", "none such");
  }

  private ProgramAssert differs(String expected, String observed) {
    List<Finding> drops =
        actual.drops().stream()
            .map(drop -> new Finding(drop.packet(), 1, "dropped", drop))
            .toList();
    return require(
        StepResult.of("run", "of a program", expected, observed)
            .judged(List.of(Expectation.differs(expected, observed)), drops)
            .withOutput(actual.output()));
  }
}
