package dev.sandwall.firewall.analysis.report;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.analysis.coverage.Coverage;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Evidence;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The pictures that the pages share. */
final class Drawings {
  private static final int ROW = 64;
  private static final int SIDE = 250;
  private static final int LINK = 190;
  private static final int MIDDLE = 110;
  private static final int ADDRESSES_SHOWN = 2;
  private static final int EVENTS_SHOWN = 40;

  private Drawings() {}

  /** The firewall in the middle, with its first interface to the left and the rest to the right. */
  static void topology(Page page, Topology topology) {
    List<Interface> interfaces = topology.interfaces();
    int rightRows = interfaces.stream().skip(1).mapToInt(own -> rows(topology, own)).sum();
    int height = ROW * Math.max(rows(topology, interfaces.getFirst()), rightRows);
    int width = SIDE + LINK + MIDDLE + (rightRows == 0 ? 0 : LINK + SIDE) + 2;
    page.begin("div", "class='wide'");
    page.begin(
        "svg",
        markup(
            "role='img' aria-label='Topology' width='%d' height='%d' viewBox='-1 0 %1$d %2$d'",
            width, height));
    box(page, "firewall", SIDE + LINK, 4, MIDDLE, height - 8);
    label(page, "name", SIDE + LINK + MIDDLE / 2, height / 2 + 5, Topology.FIREWALL);
    link(
        page,
        topology,
        interfaces.getFirst(),
        (height - ROW * rows(topology, interfaces.getFirst())) / 2,
        SIDE,
        0);
    int top = (height - ROW * rightRows) / 2;
    for (Interface own : interfaces.subList(1, interfaces.size())) {
      link(page, topology, own, top, SIDE + LINK + MIDDLE, SIDE + 2 * LINK + MIDDLE);
      top += ROW * rows(topology, own);
    }
    page.end().end();
  }

  /** A packet's way, as a row of stations. */
  static void path(Page page, Evidence evidence) {
    page.begin("ol", "class='path'");
    List<TraceEvent> events = evidence.path();
    for (TraceEvent event :
        events.subList(Math.max(0, events.size() - EVENTS_SHOWN), events.size())) {
      switch (event) {
        case TraceEvent.Entered(String name) ->
            station(
                page,
                "end",
                name == null ? "sent by" : "in by",
                name == null ? Topology.FIREWALL : name);
        case TraceEvent.Matched(Hook hook, Rule rule, TraceEvent.Action action) ->
            station(page, action.name().toLowerCase(Locale.ROOT), hook.label(), Wording.rule(rule));
        case TraceEvent.Translated(Flow flow) ->
            station(page, "nat", "translated to", flow.toString());
        case TraceEvent.Passed(String name) ->
            station(
                page,
                "end",
                name == null ? "delivered to" : "out by",
                name == null ? Topology.FIREWALL : name);
      }
    }
    if (evidence.cause() != null) {
      station(page, "drop", "likely cause", evidence.cause());
    }
    page.end();
  }

  /** The rules of each file, coloured by whether packets reached them. */
  static void rules(Page page, List<Coverage.Entry> entries, boolean counted) {
    CoverageText.byFile(entries)
        .forEach(
            (file, own) -> {
              page.element("h3", "", file)
                  .table(
                      "class='rules'",
                      List.of("Line", counted ? "Packets" : "Reached", "Chain", "Rule"));
              for (Coverage.Entry entry : own) {
                Location place = entry.rule().location();
                page.begin("tr", entry.hits() > 0 ? "class='good'" : "class='bad'")
                    .element("td", "", place == null ? "" : String.valueOf(place.line()))
                    .element(
                        "td",
                        "",
                        counted ? String.valueOf(entry.hits()) : entry.hits() > 0 ? "yes" : "no")
                    .element("td", "", entry.rule().chain())
                    .element("td", "", entry.rule().text())
                    .end();
              }
              page.end().end();
            });
  }

  private static void link(
      Page page, Topology topology, Interface own, int top, int wireX, int hostX) {
    int y = top + ROW / 2;
    List<Host> hosts = topology.hostsOn(own.name());
    int switchX = hostX < wireX ? wireX + 12 : wireX + LINK - 12;
    int hostEdge = hostX < wireX ? wireX : hostX;
    var wire = new StringBuilder(markup("M%d %dh%d", wireX, y, LINK));
    for (int i = 0; i < hosts.size(); i++) {
      int hostTop = top + ROW * i;
      wire.append(markup("M%d %dV%dH%d", switchX, y, hostTop + ROW / 2, hostEdge));
      box(page, "host", hostX, hostTop + 8, SIDE, ROW - 16);
      label(page, "name", hostX + SIDE / 2, hostTop + 28, hosts.get(i).name());
      label(
          page,
          "address",
          hostX + SIDE / 2,
          hostTop + 45,
          addresses(hosts.get(i).addresses(), ADDRESSES_SHOWN));
    }
    page.element("path", "d='" + wire + (own.tunnel() ? "' stroke-dasharray='6 4'" : "'"), "");
    label(page, "name", wireX + LINK / 2, y - 7, own.name());
    label(page, "address", wireX + LINK / 2, y + 15, addresses(own.addresses(), 1));
  }

  private static int rows(Topology topology, Interface own) {
    return Math.max(1, topology.hostsOn(own.name()).size());
  }

  private static String addresses(List<Cidr> all, int most) {
    return all.stream().limit(most).map(Cidr::toString).collect(Collectors.joining(", "))
        + (all.size() > most ? " +" + (all.size() - most) : "");
  }

  private static void box(Page page, String kind, int x, int y, int width, int height) {
    page.element(
        "rect",
        markup("class='%s' x='%d' y='%d' width='%d' height='%d' rx='8'", kind, x, y, width, height),
        "");
  }

  private static void label(Page page, String kind, int x, int y, String text) {
    page.element("text", markup("class='%s' x='%d' y='%d'", kind, x, y), text);
  }

  private static void station(Page page, String kind, String heading, String text) {
    page.begin("li", "class='" + kind + "'").element("b", "", heading).text(text).end();
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String markup(String template, Object... values) {
    return String.format(Locale.ROOT, template, values);
  }
}
