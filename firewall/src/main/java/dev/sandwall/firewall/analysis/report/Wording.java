package dev.sandwall.firewall.analysis.report;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.analysis.Difference;
import dev.sandwall.firewall.analysis.FirewallMap;
import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.rules.Rule;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Phrases that the text and HTML reports share. */
final class Wording {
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
  static String side(Difference.Change change, Sample side) {
    Sample shown = change.shown(side);
    String landing =
        change.kind() == Difference.Kind.REDIRECTED
            ? " as " + Traces.lastFlow(shown.seen()) + " to " + Traces.exit(shown.seen())
            : "";
    return shown.seen().verdict() + landing + " by " + rule(shown.rule());
  }

  static String count(int number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static String probes(int sent) {
    return count(sent, "probe")
        + " sent, one or more for each class of packets that the rules tell apart. That is a sample, not a proof.";
  }
}
