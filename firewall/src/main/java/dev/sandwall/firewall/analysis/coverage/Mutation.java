package dev.sandwall.firewall.analysis.coverage;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.RunOptions;
import dev.sandwall.firewall.run.Runner;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Status;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * What tests noticed when each rule was changed in turn.
 *
 * @param survivors the changes under which every test still passed
 * @param untried the changes that could not be made or measured, with the reason
 */
public record Mutation(int noticed, List<Mutant> survivors, Map<Mutant, String> untried) {
  private record Trial(Mutant mutant, List<FirewallTest> tests) {
    /**
     * One of the tests, under the change. A step that loads rules may undo it, so each makes it.
     */
    FirewallTest test(int index) {
      FirewallTest test = tests.get(index);
      return UntilFailure.of(
          Around.steps(
              test, step -> new Around(step, lab -> mutant.applyTo(lab, test.rules()), _ -> {})));
    }
  }

  /** The entries are those of a run in which all tests passed. Progress is told in words. */
  public static Mutation of(
      List<Coverage.Entry> entries, RunOptions options, Consumer<String> progress) {
    var runner = new Runner(new RunOptions(options.jobs(), options.lab(), null, false));
    var all = new ArrayList<Trial>();
    for (Coverage.Entry entry : entries) {
      Stream.concat(Mutant.of(entry.rule()).stream(), ofElements(entry, runner).stream())
          .forEach(mutant -> all.add(new Trial(mutant, entry.tests())));
    }

    var noticed = new HashSet<Mutant>();
    var untried = new LinkedHashMap<Mutant, String>();
    // Only a test in which a packet matched a rule can notice a change to it, and one is enough.
    List<Trial> open = all.stream().filter(trial -> !trial.tests.isEmpty()).toList();
    for (int round = 0; !open.isEmpty(); round++) {
      int index = round;
      List<FirewallTest> tests = open.stream().map(trial -> trial.test(index)).toList();

      var next = new ArrayList<Trial>();
      int done = 0;
      try (Runner.Results results = runner.start(tests)) {
        for (Trial trial : open) {
          int settled = all.size() - open.size() + done++ - next.size();
          progress.accept(settled + "/" + all.size() + " changes tried");
          TestResult result = results.next();
          Problem problem = result.problem();
          if (result.steps().stream().anyMatch(step -> step.status() == Status.FAILED)) {
            noticed.add(trial.mutant);
            untried.remove(trial.mutant);
            continue;
          }
          if (problem != null && problem.kind() == Problem.Kind.SETUP) {
            // No change to a rule makes the machine run out of anything.
            throw new SandwallException(problem);
          }
          if (problem != null) {
            untried.put(trial.mutant, problem.message().lines().findFirst().orElse(""));
          }
          if (round + 1 < trial.tests.size()) {
            next.add(trial);
          }
        }
      }
      open = next;
    }
    List<Mutant> survivors =
        all.stream()
            .map(Trial::mutant)
            .filter(one -> !noticed.contains(one) && !untried.containsKey(one))
            .toList();
    return new Mutation(noticed.size(), survivors, untried);
  }

  /** Only a lab can tell a map's elements, so a test that reaches it runs once more. */
  private static Set<Mutant> ofElements(Coverage.Entry entry, Runner runner) {
    var found = new LinkedHashSet<Mutant>();
    if (entry.rule().text().contains("vmap") && !entry.tests().isEmpty()) {
      Consumer<Lab> look =
          lab -> found.addAll(found.isEmpty() ? Mutant.ofElements(entry.rule(), lab) : List.of());
      try (Runner.Results results =
          runner.start(
              List.of(
                  Around.steps(
                      entry.tests().getFirst(), step -> new Around(step, look, _ -> {}))))) {
        Problem problem = results.next().problem();
        if (problem != null) {
          throw new SandwallException(problem);
        }
      }
    }
    return found;
  }
}
