package dev.sandwall.firewall.analysis;

import dev.sandwall.firewall.analysis.probe.Prober;
import dev.sandwall.firewall.analysis.probe.Reach;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.rules.Rules;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What a ruleset lets through. Every entry rests on a packet that was sent. */
public record FirewallMap(Site site, List<Opening> openings, List<Warning> warnings, Reach reach) {
  /**
   * Traffic that the rules treat alike, of which the witness was observed to pass.
   *
   * @param translation what NAT does to it, in words; empty for nothing
   */
  public record Opening(Traffic traffic, String translation, Sample witness) {}

  /**
   * Something that the rules' author may not have meant.
   *
   * @param kind a fixed name, for programs
   */
  public record Warning(String kind, String message, Sample witness) {}

  /** Loads the rules in order, and probes them. Progress is told in words. */
  public static FirewallMap of(Site site, List<Rules> rules, Consumer<String> progress) {
    try (var prober = new Prober(site, rules, progress)) {
      var v4 = new Survey(site, prober, false);
      var v6 = new Survey(site, prober, true);
      List<Warning> warnings = new Warnings(v4, v6).find();
      return new FirewallMap(
          site,
          Stream.concat(v4.openings.stream(), v6.openings.stream()).toList(),
          warnings,
          prober.reach());
    }
  }
}
