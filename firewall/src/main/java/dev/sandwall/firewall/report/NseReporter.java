package dev.sandwall.firewall.report;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.step.StepResult;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The output lines of NetworkSandboxEngine's runner, which its users' scripts read. */
public final class NseReporter implements Reporter {
  private static final String RULE = "-".repeat(60) + "\n";

  private final Writer out;
  private int number;
  private int oracleErrors;

  public NseReporter(Writer out) {
    this.out = out;
  }

  /** NSE has one code for every result but success. */
  public static int exitCode(Summary summary) {
    return summary.passed() == summary.total() ? 0 : 1;
  }

  /** Whether the case itself was malformed, so that nothing of it ran. */
  static boolean isInvalid(TestResult result) {
    return result.problem() != null && result.problem().kind() == Problem.Kind.SUITE;
  }

  /** NSE counts every error as the oracle's, but for a malformed case. */
  static boolean isOracleError(TestResult result) {
    return result.problem() != null && !isInvalid(result);
  }

  /** NSE names a malformed case by its number, from 1. */
  static String name(TestResult result, int number) {
    return isInvalid(result) ? "case " + number : result.name();
  }

  /** NSE calls a rejected packet dropped, and scripts compare the two words of a line. */
  static String observed(StepResult step) {
    return step.expected().equals("DROP") && step.observed().equals("REJECT")
        ? "DROP"
        : step.observed();
  }

  /** The lines between a case's first and last. An error replaces the packets' lines. */
  static List<String> lines(TestResult result) {
    Problem problem = result.problem();
    if (problem != null) {
      String text = Palette.safe(problem.toString());
      return List.of(
          switch (problem.kind()) {
            case SUITE -> "  [FAIL] Invalid suite entry: " + text;
            case RULES -> "  [RULES ERROR] " + text;
            case SETUP -> "  [SETUP ERROR] " + text;
            case ORACLE ->
                "  [ORACLE ERROR] oracle: "
                    + Palette.safe(problem.message().replaceFirst("^the ", ""));
            case TIMEOUT -> "  [TIMEOUT] timeout: " + problem.message();
          });
    }
    var lines = new ArrayList<String>();
    for (StepResult step : result.steps()) {
      boolean passed = step.status() == Status.PASSED;
      String seen = observed(step);
      // Where the verdict was right, it alone would not say why the step failed.
      boolean unexplained = !passed && (step.expected().isEmpty() || step.expected().equals(seen));
      lines.add(
          (passed ? "  [OK] " : "  [FAIL] ")
              + (step.kind().equals("packet") ? "Packet " : "Step ")
              + (lines.size() + 1)
              + ": "
              + Palette.safe(
                  unexplained && !step.mismatches().isEmpty()
                      ? String.join("; ", step.mismatches())
                      : "expected " + step.expected() + ", got " + seen));
    }
    return lines;
  }

  @Override
  public void start(int tests) throws IOException {
    out.write("Found " + tests + " test cases.\n" + RULE);
    out.flush();
  }

  @Override
  public void add(TestResult result) throws IOException {
    number++;
    oracleErrors += isOracleError(result) ? 1 : 0;
    String name = Palette.safe(name(result, number));
    out.write("Running test: " + (isInvalid(result) ? "(" + name + ")" : name) + "...\n");
    for (String line : lines(result)) {
      out.write(line + "\n");
    }
    out.write(
        (result.status() == Status.PASSED ? "  => SUCCESS: " : "  => FAILURE: ") + name + "\n");
    out.flush();
  }

  @Override
  public void finish(Summary summary, Duration elapsed) throws IOException {
    int failed = summary.failed() + summary.errors();
    out.write(
        RULE + "Test Suite Summary: " + summary.passed() + " passed, " + failed + " failed.\n");
    if (oracleErrors > 0) {
      out.write(
          oracleErrors
              + " of the failures are ORACLE errors: the engine could not observe what it needed"
              + " to. Treat these as a broken measurement, not as a firewall defect.\n");
    }
    out.flush();
  }
}
