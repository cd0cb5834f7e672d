package dev.sandwall.firewall.analysis.coverage;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.RunOptions;
import dev.sandwall.firewall.run.Runner;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Status;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What tests noticed when each rule was changed in turn.
 *
 * @param survivors the changes under which every test still passed
 * @param untried the changes that could not be made or measured, with the reason
 */
public record Mutation(int noticed, List<Mutant> survivors, Map<Mutant, String> untried) {
  private record Trial(Mutant mutant, List<FirewallTest> tests) {}

  /** The entries are those of a run in which all tests passed. Progress is told in words. */
  public static Mutation of(
      List<Coverage.Entry> entries, RunOptions options, Consumer<String> progress) {
    var all = new ArrayList<Trial>();
    entries.forEach(
        entry ->
            Mutant.of(entry.rule()).forEach(mutant -> all.add(new Trial(mutant, entry.tests()))));
    var noticed = new HashSet<Mutant>();
    var untried = new LinkedHashMap<Mutant, String>();
    var runner = new Runner(new RunOptions(options.jobs(), options.lab(), null));
    // Only a test in which a packet matched a rule can notice a change to it, and one is enough.
    List<Trial> open = all.stream().filter(trial -> !trial.tests.isEmpty()).toList();
    for (int round = 0; !open.isEmpty(); round++) {
      var tests = new ArrayList<FirewallTest>();
      for (Trial trial : open) {
        FirewallTest test = trial.tests.get(round);
        tests.add(
            Around.steps(
                test,
                step -> new Around(step, lab -> trial.mutant.applyTo(lab, test.rules()), _ -> {})));
      }
      var next = new ArrayList<Trial>();
      try (Runner.Results results = runner.start(tests)) {
        for (Trial trial : open) {
          progress.accept(noticed.size() + "/" + all.size() + " changes noticed");
          TestResult result = results.next();
          Problem problem = result.problem();
          if (result.steps().stream().anyMatch(step -> step.status() == Status.FAILED)) {
            noticed.add(trial.mutant);
            untried.remove(trial.mutant);
            continue;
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
}
