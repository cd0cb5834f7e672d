package dev.sandwall.firewall.analysis.report;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.analysis.Difference;
import dev.sandwall.firewall.analysis.FirewallMap;
import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.probe.Response;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.Observation;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Phrases that the text and HTML reports share. */
final class Wording {
  static final String UNTESTED = "Rules that differ, with an effect that no probe could show";

  private Wording() {}

  static String rule(@Nullable Rule rule) {
    if (rule == null) {
      return "no filter rule";
    }
    Location place = rule.location();
    String where =
        place == null
            ? rule.table() + " " + rule.chain()
            : place.file().replaceFirst(".*/", "") + ":" + place.line();
    return where
        + " "
        + rule.text()
        + (rule.kind() == Rule.Kind.POLICY ? " (" + rule.chain() + ")" : "");
  }

  static String opening(FirewallMap.Opening opening) {
    return (opening.translation().isEmpty() ? "" : "[" + opening.translation() + "] ")
        + rule(opening.witness().rule());
  }

  /** What one side of a change did. */
  static String outcome(Difference.Kind kind, Difference.Outcome side) {
    Observation seen = side.shown().seen();
    Response response = side.response();
    if (response != null) {
      return told(response, seen);
    }
    String landing =
        kind == Difference.Kind.REDIRECTED
            ? " as " + Traces.lastFlow(seen) + " to " + Traces.exit(seen)
            : "";
    return seen.verdict() + landing + " by " + rule(side.rule());
  }

  /** What came back for a packet, and the rule that is the reason. */
  static String told(Response response, Observation packet) {
    List<TraceEvent> way = response.path();
    boolean stopped = !way.isEmpty() && !(way.getLast() instanceof TraceEvent.Passed);
    if (stopped) {
      return "told nothing: the reply is stopped by " + rule(response.decidedBy());
    }
    Rule reason = packet.verdict() == Verdict.ACCEPT ? response.decidedBy() : packet.decidedBy();
    return "told " + response.outcome() + (reason == null ? "" : " by " + rule(reason));
  }

  static String summary(Difference difference, int rows) {
    if (rows > 0) {
      return Wording.count(rows, "difference")
          + (difference.cut() ? " listed, and there are more." : " found.");
    }
    if (!difference.isComplete()) {
      return "Undecided: some probes got no verdict. The others were treated alike.";
    }
    if (difference.isUndecided()) {
      return "Undecided: the rules differ in what probes cannot vary. No probe was treated differently.";
    }
    return difference.untested().isEmpty()
        ? "No probe was treated differently."
        : "No probe was treated differently, but rules differ that no probe matched.";
  }

  static String untested(Difference.Untested one) {
    return (one.isNew() ? "new " : "old ") + rule(one.rule()) + "  [" + reason(one) + "]";
  }

  static String reason(Difference.Untested one) {
    return one.unvaried() == null ? "no probe matched it" : one.unvaried().words();
  }

  static String count(int number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static String probes(int sent) {
    return count(sent, "probe")
        + " sent, one or more for each class of packets that the rules tell apart. That is a sample, not a proof.";
  }
}
