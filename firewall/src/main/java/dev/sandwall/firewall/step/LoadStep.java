package dev.sandwall.firewall.step;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Rules;
import java.util.List;

/** Loads rules, in order, on top of what is there. */
public record LoadStep(List<Rules> rules) implements Step {
  public LoadStep {
    rules = List.copyOf(rules);
  }

  @Override
  public String kind() {
    return "load";
  }

  @Override
  public StepResult run(Lab lab) {
    rules.forEach(lab::load);
    List<String> places =
        rules.stream().map(one -> one.origin().start().file()).distinct().toList();
    return StepResult.of(kind(), "rules from " + String.join(", ", places), "loaded", "loaded");
  }
}
