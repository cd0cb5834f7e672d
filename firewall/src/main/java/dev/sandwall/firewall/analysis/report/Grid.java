package dev.sandwall.firewall.analysis.report;

import dev.sandwall.firewall.analysis.FirewallMap;
import dev.sandwall.firewall.analysis.Traffic;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A map as a table of senders and receivers. */
final class Grid {
  private static final int SERVICES_IN_A_CELL = 6;

  private Grid() {}

  static void draw(Page page, FirewallMap map) {
    List<String> places =
        Stream.concat(
                Stream.of(Topology.FIREWALL),
                map.site().topology().interfaces().stream().map(Interface::name))
            .toList();
    // For each sender and receiver, the families in which each service is open.
    var cells = new HashMap<List<String>, Map<String, Set<String>>>();
    for (FirewallMap.Opening opening : map.openings()) {
      Traffic traffic = opening.traffic();
      String words =
          traffic.service()
              + traffic.words(Field.SOURCE, " from ")
              + traffic.words(Field.DESTINATION, " to ")
              + traffic.conditions();
      for (String sender : traffic.senders()) {
        cells
            .computeIfAbsent(List.of(sender, traffic.to()), _ -> new LinkedHashMap<>())
            .computeIfAbsent(words, _ -> new TreeSet<>())
            .add(traffic.v6() ? "v6" : "v4");
      }
    }
    page.element("p", "class='faint'", "An empty cell means that no probe passed.");
    page.table("class='grid'", Stream.concat(Stream.of("from \\ to"), places.stream()).toList());
    for (String from : places) {
      page.begin("tr", "").element("th", "scope='row'", from);
      places.forEach(to -> cell(page, cells.getOrDefault(List.of(from, to), Map.of())));
      page.end();
    }
    page.end().end();
  }

  private static void cell(Page page, Map<String, Set<String>> services) {
    page.begin(
        "td",
        services.isEmpty() ? "" : services.containsKey("all") ? "class='all'" : "class='some'");
    services.entrySet().stream()
        .limit(SERVICES_IN_A_CELL)
        .forEach(
            one ->
                page.begin("div", "")
                    .text(one.getKey() + " ")
                    .element("span", "class='faint'", String.join(" ", one.getValue()))
                    .end());
    int hidden = services.size() - SERVICES_IN_A_CELL;
    page.text(hidden > 0 ? "and " + hidden + " more" : "").end();
  }
}
