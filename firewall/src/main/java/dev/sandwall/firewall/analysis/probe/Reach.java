package dev.sandwall.firewall.analysis.probe;

import dev.sandwall.firewall.analysis.model.Unvaried;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Ruleset;
import java.util.List;
import java.util.Map;

/**
 * How far the probes of one ruleset went.
 *
 * @param unvaried the rules with a match that probes could not steer
 * @param unreached the rules that no probe matched
 * @param unobserved how many probes got no verdict, by the reason
 */
public record Reach(
    int probes,
    Ruleset ruleset,
    Map<Rule, Unvaried> unvaried,
    List<Rule> unreached,
    Map<String, Integer> unobserved) {

  public boolean isComplete() {
    return unobserved.isEmpty();
  }
}
