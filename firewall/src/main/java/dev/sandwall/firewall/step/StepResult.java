package dev.sandwall.firewall.step;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.rules.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a step expected and what was observed.
 *
 * @param title what the step did, in words
 * @param mismatches each expectation that was not met, in words
 * @param findings the evidence; that against an expectation comes first
 * @param output what a program printed
 * @param steps the results of the steps within it
 * @param problem why it has no result
 */
public record StepResult(
    String kind,
    String title,
    String expected,
    String observed,
    List<String> mismatches,
    List<Finding> findings,
    String output,
    List<StepResult> steps,
    @Nullable Problem problem,
    @Nullable Location location) {

  public StepResult {
    mismatches = List.copyOf(mismatches);
    findings = List.copyOf(findings);
    steps = List.copyOf(steps);
  }

  /** A result that has passed, until it is given a mismatch or a problem. */
  public static StepResult of(String kind, String title, String expected, String observed) {
    return new StepResult(
        kind, title, expected, observed, List.of(), List.of(), "", List.of(), null, null);
  }

  public StepResult judged(List<String> unmet, List<Finding> evidence) {
    return new StepResult(
        kind, title, expected, observed, unmet, evidence, output, steps, problem, location);
  }

  public StepResult withOutput(String printed) {
    return new StepResult(
        kind, title, expected, observed, mismatches, findings, printed, steps, problem, location);
  }

  public StepResult withSteps(List<StepResult> inner) {
    return new StepResult(
        kind, title, expected, observed, mismatches, findings, output, inner, problem, location);
  }

  public StepResult withProblem(Problem why) {
    return new StepResult(
        kind, title, expected, observed, mismatches, findings, output, steps, why, location);
  }

  StepResult at(@Nullable Location place) {
    Problem placed = problem == null ? null : problem.orAt(place);
    return new StepResult(
        kind, title, expected, observed, mismatches, findings, output, steps, placed, place);
  }

  public Status status() {
    Status inner = Status.worstOf(steps);
    if (problem != null || inner == Status.ERROR) {
      return Status.ERROR;
    }
    return mismatches.isEmpty() ? inner : Status.FAILED;
  }

  /** The rule that decided the first finding. */
  public @Nullable Rule decidedBy() {
    return findings.isEmpty() ? null : findings.getFirst().evidence().decidedBy();
  }
}
