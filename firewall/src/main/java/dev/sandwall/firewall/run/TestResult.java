package dev.sandwall.firewall.run;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.step.StepResult;
import dev.sandwall.firewall.traffic.TrackedConnection;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a test went.
 *
 * @param steps those that ran
 * @param problem why the test has no result, whether it arose in a step or outside them
 * @param conntrack the firewall's entries after the last step, up to {@link #MOST_TRACKED}
 */
public record TestResult(
    String name,
    Location location,
    List<StepResult> steps,
    @Nullable Problem problem,
    List<TrackedConnection> conntrack,
    Duration duration) {

  public static final int MOST_TRACKED = 10_000;

  public TestResult {
    steps = List.copyOf(steps);
    conntrack = List.copyOf(conntrack);
  }

  static TestResult error(TestCase test, Problem problem, Duration duration) {
    return new TestResult(
        test.name(),
        test.location(),
        List.of(),
        problem.orAt(test.location()),
        List.of(),
        duration);
  }

  public Status status() {
    return problem != null ? Status.ERROR : Status.worstOf(steps);
  }
}
