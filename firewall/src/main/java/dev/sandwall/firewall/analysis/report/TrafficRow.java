package dev.sandwall.firewall.analysis.report;

import dev.sandwall.firewall.analysis.Difference;
import dev.sandwall.firewall.analysis.FirewallMap;
import dev.sandwall.firewall.analysis.Traffic;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One line of a table: findings that differ only in their services, ways out or family. */
record TrafficRow<T>(String from, String to, String services, String family, T first) {
  private static final String BOTH_FAMILIES = "4,6";

  /** A finding, or several that were merged. */
  private record Draft<T>(
      String from,
      List<String> exits,
      String addresses,
      List<String> services,
      String family,
      String note,
      T first) {
    boolean isLocal() {
      return exits.contains(Topology.FIREWALL);
    }

    Draft<T> with(Draft<T> other) {
      return new Draft<>(
          from,
          union(exits, other.exits),
          addresses,
          union(services, other.services),
          family.equals(other.family) ? family : BOTH_FAMILIES,
          note,
          first);
    }

    private static List<String> union(List<String> one, List<String> other) {
      return Stream.concat(one.stream(), other.stream()).distinct().toList();
    }
  }

  static List<TrafficRow<FirewallMap.Opening>> of(FirewallMap map) {
    return merge(
        map.openings(), FirewallMap.Opening::traffic, Wording::opening, map.site().topology());
  }

  /** The rows of each kind of change that has any. */
  static Map<Difference.Kind, List<TrafficRow<Difference.Change>>> of(Difference difference) {
    var rows =
        new EnumMap<Difference.Kind, List<TrafficRow<Difference.Change>>>(Difference.Kind.class);
    difference.changes().stream()
        .collect(Collectors.groupingBy(Difference.Change::kind))
        .forEach(
            (kind, changes) ->
                rows.put(
                    kind,
                    merge(
                        changes,
                        Difference.Change::traffic,
                        change ->
                            Wording.outcome(kind, change.before())
                                + Wording.outcome(kind, change.after()),
                        difference.site().topology())));
    return rows;
  }

  /** Findings are merged only if they have the same note. */
  private static <T> List<TrafficRow<T>> merge(
      List<T> findings,
      Function<T, Traffic> trafficOf,
      Function<T, String> noteOf,
      Topology topology) {
    List<Draft<T>> drafts = new ArrayList<>();
    for (T finding : findings) {
      Traffic traffic = trafficOf.apply(finding);
      drafts.add(
          new Draft<>(
              interfaces(traffic.senders(), traffic.to(), topology)
                  + traffic.words(Field.SOURCE, " ")
                  + traffic.conditions(),
              List.of(traffic.to()),
              traffic.words(Field.DESTINATION, " at "),
              List.of(traffic.service() + (traffic.partial() ? " *" : "")),
              traffic.v6() ? "6" : "4",
              noteOf.apply(finding),
              finding));
    }
    drafts = mergeBy(drafts, one -> List.of(one.exits, one.family));
    drafts = mergeBy(drafts, one -> List.of(one.services, one.family, one.isLocal()));
    drafts = mergeBy(drafts, one -> List.of(one.services, one.exits));
    // What reaches the firewall, then what passes through it, then what it sends.
    return drafts.stream()
        .sorted(
            Comparator.comparingInt(
                one -> one.from.startsWith(Topology.FIREWALL) ? 2 : one.isLocal() ? 0 : 1))
        .map(
            one ->
                new TrafficRow<>(
                    one.from,
                    interfaces(one.exits, one.from, topology) + one.addresses,
                    String.join("; ", one.services),
                    one.family,
                    one.first))
        .toList();
  }

  private static <T> List<Draft<T>> mergeBy(
      List<Draft<T>> drafts, Function<Draft<T>, List<?>> alike) {
    var merged = new LinkedHashMap<List<?>, Draft<T>>();
    drafts.forEach(
        one ->
            merged.merge(
                List.of(one.from, one.addresses, one.note, alike.apply(one)), one, Draft::with));
    return List.copyOf(merged.values());
  }

  /** "Any" leaves out the interface at the other end. */
  private static String interfaces(List<String> names, String otherEnd, Topology topology) {
    List<String> others =
        topology.interfaces().stream()
            .map(Interface::name)
            .filter(name -> !names.contains(name) && !name.equals(otherEnd))
            .toList();
    List<String> listed = names.stream().filter(name -> !name.equals(Topology.FIREWALL)).toList();
    if (listed.size() <= others.size() + 1) {
      return String.join(",", names);
    }
    return (others.isEmpty() ? "any" : "any but " + String.join(",", others))
        + (listed.size() < names.size() ? " and " + Topology.FIREWALL : "");
  }
}
