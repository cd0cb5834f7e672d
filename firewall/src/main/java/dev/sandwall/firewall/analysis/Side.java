package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;
import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.model.Model;
import dev.sandwall.firewall.analysis.model.PacketClass;
import dev.sandwall.firewall.analysis.model.Partition;
import dev.sandwall.firewall.analysis.model.Signatures;
import dev.sandwall.firewall.analysis.model.Stage;
import dev.sandwall.firewall.analysis.model.Unvaried;
import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.probe.Probe;
import dev.sandwall.firewall.analysis.probe.Prober;
import dev.sandwall.firewall.analysis.probe.Witnesses;
import dev.sandwall.firewall.rules.Rule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One of the two rulesets that are compared, for one family. */
final class Side {
  /** What probes cannot vary in a rule, and the packets that it concerns. */
  record Doubt(Unvaried why, int packets, List<String> operands) {}

  final Prober prober;
  private final Model model;
  final Partition first;
  private final List<Partition> partitions = new ArrayList<>();

  /** The rules that probes cannot vary, and that the other side lacks. */
  final Map<Rule, Unvaried> untested = new LinkedHashMap<>();

  Side(Prober prober, Wiring wiring, Witnesses witnesses) {
    this.prober = prober;
    Prober.Prediction prediction = prober.predict(wiring, witnesses);
    model = prediction.model();
    first = prediction.first();
    partitions.add(first);
  }

  Partition later(Stage stage) {
    partitions.add(prober.partition(model, stage));
    return partitions.getLast();
  }

  /** For each rule that probes cannot vary, what another must have to be the same. */
  Map<Rule, Doubt> unvaried() {
    var signatures = new Signatures(prober.code());
    var rules = new LinkedHashMap<Rule, Doubt>();
    for (Partition partition : partitions) {
      partition
          .unvaried()
          .forEach(
              (rule, why) -> {
                List<String> meters = signatures.meters(rule);
                // Probes pass a plain limit, and so they do try the rest of its rule.
                boolean plain =
                    why == Unvaried.RATE
                        && partition.reached().containsKey(rule)
                        && !meters.isEmpty();
                rules.putIfAbsent(
                    rule,
                    plain
                        ? new Doubt(why, requireNonNull(partition.doubted().get(rule)), meters)
                        : new Doubt(why, TRUE, signatures.of(rule)));
              });
    }
    return rules;
  }

  void noteUntested(Map<Rule, Doubt> own, Map<Rule, Doubt> others) {
    var known = new HashSet<>(others.values());
    own.forEach(
        (rule, doubt) -> {
          if (!known.contains(doubt)) {
            untested.put(rule, doubt.why);
          }
        });
  }

  /** The last partition is that of errors. */
  void noteMissingError(Probe probe) {
    partitions
        .getLast()
        .classOf(probe.bits())
        .map(PacketClass::rule)
        .ifPresent(rule -> untested.put(rule, Unvaried.ERRORS));
  }

  boolean isErratic(Probe probe) {
    return partitions.stream().anyMatch(partition -> partition.isErratic(probe.bits()));
  }
}
