package dev.sandwall.firewall.analysis;

import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.probe.Prober;
import dev.sandwall.firewall.analysis.probe.Reach;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.rules.Rules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/**
 * The packets that two rulesets treat differently. Every change was observed on both sides.
 *
 * @param cut whether there were more changes than are listed
 */
public record Difference(Site site, List<Change> changes, boolean cut, Reach before, Reach after) {
  /** In the order in which they are reported. */
  public enum Kind {
    OPENED("Newly open"),
    CLOSED("Newly closed"),
    REDIRECTED("Translated or routed differently"),
    REFUSAL("Dropped on one side, rejected on the other"),
    ANSWER("Open on both sides, but its answer passes on only one");

    private final String title;

    Kind(String title) {
      this.title = title;
    }

    public String title() {
      return title;
    }
  }

  /** Traffic that each ruleset treats alike, and what one packet of it met on each side. */
  public record Change(Kind kind, Traffic traffic, Sample before, Sample after) {
    /** The packet that shows it on one side: the witness, or its answer. */
    public Sample shown(Sample side) {
      return kind == Kind.ANSWER ? requireNonNull(side.answer()) : side;
    }
  }

  /** Each ruleset is a list of files, loaded in order. Progress is told in words. */
  public static Difference of(
      Site site, List<Rules> before, List<Rules> after, Consumer<String> progress) {
    try (var old = new Prober(site, before, progress);
        var fresh = new Prober(site, after, progress)) {
      var changes = new ArrayList<Change>();
      boolean cut = false;
      for (boolean v6 : List.of(false, true)) {
        var comparison = new Comparison(new Wiring(site.topology(), v6), old, fresh);
        changes.addAll(comparison.changes());
        cut |= comparison.isCut();
      }
      changes.sort(Comparator.comparing(Change::kind));
      return new Difference(site, changes, cut, old.reach(), fresh.reach());
    }
  }
}
