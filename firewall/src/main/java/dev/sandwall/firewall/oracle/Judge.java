package dev.sandwall.firewall.oracle;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Datagram;
import dev.sandwall.firewall.oracle.TraceEvent.Action;
import dev.sandwall.firewall.oracle.TraceEvent.Matched;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Ruleset;
import java.util.List;

/** Finds the one verdict that a packet's traces show, or refuses to give any. */
public final class Judge {
  /** A verdict, with the journey that shows it. */
  public record Finding(Verdict verdict, Journey journey) {}

  private Judge() {}

  /**
   * Judges a packet whose traces a canary has proved complete.
   *
   * @param journeys one for each frame that carried it
   * @param frames how many frames that was
   */
  public static Finding judge(Datagram sent, int frames, List<Journey> journeys, Ruleset ruleset) {
    if (journeys.size() != frames) {
      throw SandwallException.oracle(
          "%s was sent as %d frame(s) but traced as %d; a verdict that was not observed is no verdict"
              .formatted(sent.flow(), frames, journeys.size()));
    }
    Finding dropped = null;
    Finding passed = null;
    int wholePasses = 0;
    int bytesPassed = 0;
    for (Journey journey : journeys) {
      Matched drop = journey.drop();
      if (drop != null && dropped == null) {
        dropped =
            new Finding(drop.action() == Action.REJECT ? Verdict.REJECT : Verdict.DROP, journey);
      }
      for (Visit visit : journey.visits) {
        if (visit.isPass()) {
          passed = passed == null ? new Finding(Verdict.ACCEPT, journey) : passed;
          wholePasses += visit.headers.fragment() ? 0 : 1;
          bytesPassed += visit.headers.length();
        }
      }
    }
    if (wholePasses + (dropped == null ? 0 : 1) > 1) {
      throw new SandwallException(
          Problem.Kind.ORACLE,
          sent.flow() + " has more than one verdict",
          "a rule such as dup makes copies of a packet, which may each fare differently");
    }
    if (dropped != null) {
      return dropped;
    }
    if (passed != null && (wholePasses == 1 || bytesPassed >= sent.segment().length)) {
      return passed;
    }
    return lost(sent, journeys, ruleset);
  }

  /** LOST is a verdict too, and needs a trace that shows every rule letting the packet go. */
  private static Finding lost(Datagram sent, List<Journey> journeys, Ruleset ruleset) {
    Rule traceSwitch = ruleset.traceSwitch();
    if (traceSwitch != null) {
      throw new SandwallException(
          Problem.Kind.ORACLE,
          "the trace of " + sent.flow() + " went dark, so what became of it was not observed",
          "remove the rule that turns tracing off: " + traceSwitch);
    }
    for (Journey journey : journeys) {
      Matched taken = journey.takenBy();
      if (taken != null && taken.action() == Action.STEAL) {
        throw new SandwallException(
            Problem.Kind.ORACLE,
            sent.flow() + " has no verdict, because a rule took it over: " + taken.rule(),
            "test what follows with a connect step");
      }
      if (journey.visits.stream()
          .anyMatch(visit -> visit.probe == null && visit.conclusion() == null)) {
        throw SandwallException.oracle("the trace of " + sent.flow() + " ends inside a chain");
      }
    }
    return new Finding(Verdict.LOST, journeys.getLast());
  }
}
