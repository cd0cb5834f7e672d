package dev.sandwall.firewall.step;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.traffic.Program;
import dev.sandwall.firewall.traffic.ProgramReport;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a real program. One in the background may still be running when the step ends.
 *
 * @param exitCodes any of which is right
 * @param output what it must print; the lab waits for a background program to do so
 */
public record RunStep(Program program, List<Integer> exitCodes, @Nullable String output)
    implements Step {
  public RunStep {
    exitCodes = List.copyOf(exitCodes);
  }

  public static RunStep succeeding(Program program) {
    return new RunStep(program, List.of(0), null);
  }

  @Override
  public String kind() {
    return "run";
  }

  @Override
  public StepResult run(Lab lab) {
    return judge(
        lab.run(output != null && program.background() ? program.readyWhen(output) : program));
  }

  private StepResult judge(ProgramReport report) {
    String expected =
        "exit " + String.join(" or ", exitCodes.stream().map(String::valueOf).toList());
    String observed = report.exitCode() == null ? "running" : "exit " + report.exitCode();
    var mismatches = new ArrayList<String>();
    if (report.exitCode() != null && !exitCodes.contains(report.exitCode())) {
      mismatches.add(Expectation.differs(expected, observed));
    }
    if (output != null && !report.output().contains(output)) {
      mismatches.add(Expectation.differs("output with \"" + output + "\"", "none such"));
    }
    List<Finding> drops =
        report.drops().stream()
            .map(drop -> new Finding(drop.packet(), 1, "dropped", drop))
            .toList();
    String title = String.join(" ", program.command()) + " on " + program.host();
    return StepResult.of(kind(), title, report.exitCode() == null ? observed : expected, observed)
        .judged(mismatches, drops)
        .withOutput(report.output());
  }
}
