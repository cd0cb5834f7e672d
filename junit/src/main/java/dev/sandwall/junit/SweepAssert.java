package dev.sandwall.junit;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.traffic.Outcome;
import java.util.List;

/** Assertions that every packet of a sweep must meet. */
public final class SweepAssert extends VerdictAssert<SweepAssert, List<Outcome>> {
  SweepAssert(List<Outcome> outcomes) {
    super(outcomes, SweepAssert.class, outcomes);
    if (outcomes.isEmpty()) {
      throw SandwallException.badInput("there are no outcomes, so any assertion would hold");
    }
  }
}
