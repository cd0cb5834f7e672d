package dev.sandwall.firewall.analysis;

import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Rules;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Runs the analyses on rules that a test gives as text. */
final class Analyses {
  private Analyses() {}

  /** An input chain that drops what its rules do not accept. */
  static Rules input(String... rules) {
    return Rules.of(
        "table inet t {\nchain input {\ntype filter hook input priority 0; policy drop;\n"
            + String.join("\n", rules)
            + "\n}\n}\n");
  }

  static Rules dump(String... rules) {
    return Rules.of(
        "*filter\n:INPUT DROP [0:0]\n"
            + Arrays.stream(rules)
                .map(rule -> "-A INPUT " + rule + "\n")
                .collect(Collectors.joining())
            + "COMMIT\n",
        Rules.Format.IPTABLES);
  }

  static Site site(Rules... rulesets) {
    return Site.infer(Arrays.stream(rulesets).map(List::of).toList(), LabSettings.DEFAULT);
  }

  static FirewallMap map(Rules... files) {
    List<Rules> rules = List.of(files);
    return FirewallMap.of(Site.infer(List.of(rules), LabSettings.DEFAULT), rules, _ -> {});
  }

  static Difference diff(Rules before, Rules after) {
    return diff(List.of(before), List.of(after));
  }

  static Difference diff(List<Rules> before, List<Rules> after) {
    return Difference.of(
        Site.infer(List.of(before, after), LabSettings.DEFAULT), before, after, _ -> {});
  }

  /** What a rule, not a policy, was seen to let through. */
  static List<String> opened(FirewallMap map) {
    return map.openings().stream()
        .filter(
            open ->
                open.witness().rule() != null && open.witness().rule().kind() != Rule.Kind.POLICY)
        .map(open -> words(open.traffic()))
        .distinct()
        .toList();
  }

  static List<String> changes(Difference difference) {
    return difference.changes().stream()
        .map(change -> change.kind() + " " + words(change.traffic()))
        .distinct()
        .toList();
  }

  static String words(Traffic traffic) {
    return String.join(",", traffic.senders())
        + traffic.words(Field.SOURCE, " ")
        + traffic.conditions()
        + " > "
        + traffic.to()
        + traffic.words(Field.DESTINATION, " ")
        + " "
        + traffic.service();
  }

  /** As {@link #opened}, of what hosts send. */
  static List<String> fromHosts(FirewallMap map) {
    return opened(map).stream()
        .filter(open -> !open.startsWith("firewall"))
        .map(open -> open.replace(",firewall", ""))
        .distinct()
        .toList();
  }

  /** An input chain and an output chain, which both accept what their rules leave. */
  static Rules host(String input, String output) {
    return Rules.of(
        """
      table inet t {
        chain input { type filter hook input priority 0; %s; }
        chain output { type filter hook output priority 0; %s; }
      }
      """
            .formatted(input, output));
  }
}
