package dev.sandwall.firewall.analysis.coverage;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.linux.nft.LibNftables;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A lab's rules and maps as nft lists them, with their variables filled in. */
final class NftListing {
  private static final Pattern NAMED_MAP = Pattern.compile("\\bvmap @(\\S+)");
  private static final Pattern ELEMENTS =
      Pattern.compile("(?:vmap|elements =) \\{((?:\"[^\"]*+\"|[^}\"])*+)}");
  private static final Pattern ELEMENT = Pattern.compile("(?:\"[^\"]*+\"|[^,\"])++");

  private NftListing() {}

  static String of(Lab lab, Rule rule) {
    String end = " # handle " + rule.handle();
    return list(lab, "chain " + RuleKey.of(rule).chain())
        .lines()
        .filter(line -> line.startsWith("\t\t") && line.endsWith(end))
        .map(line -> line.substring(0, line.length() - end.length()).strip())
        .findFirst()
        .orElse("");
  }

  /** The family, table and name of the verdict map that a listed rule names, if it names one. */
  static @Nullable String mapOf(Rule rule, String listed) {
    Matcher name = NAMED_MAP.matcher(listed);
    return name.find() ? String.join(" ", rule.family(), rule.table(), name.group(1)) : null;
  }

  /** The elements of a listed rule's verdict map, such as "22 : accept". */
  static List<String> elements(Lab lab, Rule rule, String listed) {
    String map = mapOf(rule, listed);
    Matcher all = ELEMENTS.matcher(map == null ? listed : list(lab, "map " + map));
    return ELEMENT
        .matcher(all.find() ? all.group(1) : "")
        .results()
        .map(one -> one.group().strip())
        .toList();
  }

  /** A listed rule with other elements in its own verdict map. */
  static String withElements(String listed, List<String> elements) {
    return ELEMENTS
        .matcher(listed)
        .replaceFirst(Matcher.quoteReplacement("vmap { " + String.join(", ", elements) + " }"));
  }

  private static String list(Lab lab, String what) {
    return lab.inside(
        Topology.FIREWALL,
        () ->
            LibNftables.run(
                    "list " + what, LibNftables.OUTPUT_HANDLE | LibNftables.OUTPUT_STATELESS)
                .output());
  }
}
