package dev.sandwall.firewall.analysis.report;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.sandwall.firewall.analysis.StarterSuite;
import dev.sandwall.firewall.analysis.probe.PacketKeys;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.report.Palette;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes a starter suite for people to read and edit. */
public final class SuiteYaml {
  private final StringBuilder text = new StringBuilder();

  private SuiteYaml() {}

  /** The files are named as the suite should name them. */
  public static String of(StarterSuite suite, List<String> rulesFiles) {
    var yaml = new SuiteYaml();
    yaml.comment(
        "",
        "Written by \"sandwall init\". It records what the rules do today, right or wrong: read each");
    yaml.comment("", "expectation, and change those that you did not mean.");
    yaml.line(
        "rules_file: "
            + (rulesFiles.size() == 1 ? scalar(rulesFiles.getFirst()) : list(rulesFiles)));
    if (!suite.site().settings().users().isEmpty()) {
      yaml.line("users: " + mapping(new TreeMap<>(suite.site().settings().users())));
    }
    yaml.line("");
    suite.site().assumptions().forEach(assumption -> yaml.comment("", "Assumed: " + assumption));
    yaml.topology(suite.site().topology());
    yaml.line("\ntests:");
    suite.cases().forEach(yaml::test);
    return yaml.text.toString();
  }

  private void topology(Topology topology) {
    line("topology:\n  interfaces:");
    for (Interface own : topology.interfaces()) {
      line(
          "    "
              + scalar(own.name())
              + ": {addresses: "
              + list(own.addresses())
              + (own.mtu() == Interface.DEFAULT_MTU ? "" : ", mtu: " + own.mtu())
              + optional("mac", own.mac())
              + (own.devgroup() == 0 ? "" : ", devgroup: " + own.devgroup())
              + (own.tunnel() ? ", type: tunnel}" : "}"));
    }
    line("  hosts:");
    for (Host host : topology.hosts()) {
      line(
          "    "
              + scalar(host.name())
              + ": {interface: "
              + scalar(host.interfaceName())
              + ", addresses: "
              + list(host.addresses())
              + optional("mac", host.mac())
              + "}");
    }
    if (!topology.routes().isEmpty()) {
      line("  routes:");
    }
    for (Route route : topology.routes()) {
      line(
          "    - {to: "
              + scalar(route.to())
              + optional("via", route.via())
              + optional("dev", route.device())
              + (route.table() == Route.MAIN_TABLE ? "}" : ", table: " + route.table() + "}"));
    }
    if (!topology.sysctl().isEmpty()) {
      line("  sysctl: " + mapping(topology.sysctl()));
    }
  }

  private void test(StarterSuite.Case test) {
    line("  - name: " + scalar(test.name()) + "\n    steps:");
    for (StarterSuite.Check check : test.checks()) {
      step(check.sample(), "", check.arrival());
      check.samples().stream().skip(1).forEach(answer -> step(answer, "Its answer. ", null));
    }
  }

  private void step(Sample sample, String note, @Nullable Flow arrival) {
    comment("      ", note + Wording.rule(sample.rule()));
    var keys = new LinkedHashMap<String, Object>(PacketKeys.of(sample.packet()));
    keys.computeIfPresent(
        "tcp_flags", (_, _) -> sample.packet().tcpFlags().stream().sorted().toList());
    String packet = mapping(keys);
    String expected = "expected_verdict: " + sample.seen().verdict();
    if (arrival != null) {
      expected +=
          ", expected_arrival: {src_ip: "
              + scalar(arrival.source())
              + ", dst_ip: "
              + scalar(arrival.destination())
              + (Protocols.hasPorts(arrival.protocol())
                  ? ", dst_port: " + arrival.destinationPort()
                  : "")
              + "}";
    }
    line(
        "      - packet: "
            + packet.substring(0, packet.length() - 1)
            + ",\n                 "
            + expected
            + "}");
  }

  private void comment(String indent, String words) {
    // YAML allows no unassigned or separator characters, even in a comment.
    line(indent + "# " + Palette.safe(words).replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?"));
  }

  private void line(String line) {
    text.append(line).append('\n');
  }

  private static String optional(String key, @Nullable Object value) {
    return value == null ? "" : ", " + key + ": " + scalar(value);
  }

  private static String mapping(Map<String, ?> entries) {
    var text = new StringJoiner(", ", "{", "}");
    entries.forEach(
        (key, value) ->
            text.add(
                scalar(key)
                    + ": "
                    + (value instanceof List<?> items ? list(items) : scalar(value))));
    return text.toString();
  }

  private static String list(List<?> items) {
    return items.stream().map(SuiteYaml::scalar).collect(Collectors.joining(", ", "[", "]"));
  }

  private static String scalar(Object value) {
    String text = value.toString();
    boolean plain = text.matches("[\\w/.][\\w./ -]*(?<! )") && !text.matches("(?i)null|true|false");
    return plain
        ? text
        : '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }
}
