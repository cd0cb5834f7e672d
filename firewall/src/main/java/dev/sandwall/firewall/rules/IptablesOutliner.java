package dev.sandwall.firewall.rules;

import java.util.ArrayList;
import java.util.List;

/** Finds where the rules of an iptables-save dump stand. */
final class IptablesOutliner {
  private static final List<String> ADDRESS_OPTIONS =
      List.of("-s", "-d", "--src", "--dst", "--source", "--destination");

  private IptablesOutliner() {}

  static Outline outline(Script script, boolean v6) {
    var outline = new Outline();
    String family = v6 ? "ip6" : "ip";
    String table = "";
    for (int number = 1; number <= script.lineCount(); number++) {
      String line = script.line(number);
      // "iptables-save -c" puts counters first.
      line = line.startsWith("[") ? line.substring(line.indexOf(']') + 1).strip() : line;
      List<String> words = words(line);
      if (line.startsWith("*")) {
        table = line.substring(1);
        outline.deleteTable(family, table);
      } else if (line.startsWith(":")) {
        outline.chain(family, table, words.getFirst().substring(1)).policy =
            script.place(number, 0);
      } else if (line.startsWith("-")) {
        for (int i = 0; i + 1 < words.size(); i++) {
          String chain = words.get(i + 1);
          switch (words.get(i)) {
            case "-A", "--append", "-I", "--insert" -> {
              var statement = new Outline.Statement(script.place(number, 0), line, null);
              for (int made = rulesMade(words, v6); made > 0; made--) {
                outline.chain(family, table, chain).rules.add(statement);
              }
            }
            case "-P", "--policy" ->
                outline.chain(family, table, chain).policy = script.place(number, 0);
            case "-F", "--flush" -> outline.flushChain(family, table, chain);
            default -> {}
          }
        }
      }
    }
    return outline;
  }

  /** None for the other family's line, and one for each pair of listed addresses. */
  private static int rulesMade(List<String> words, boolean v6) {
    if (words.contains(v6 ? "-4" : "-6") || words.contains(v6 ? "--ipv4" : "--ipv6")) {
      return 0;
    }
    int rules = 1;
    for (int i = 0; i + 1 < words.size(); i++) {
      if (ADDRESS_OPTIONS.contains(words.get(i))) {
        rules *= words.get(i + 1).split(",", -1).length;
      }
    }
    return rules;
  }

  /** Splits at blanks outside quotes. Quotes stay, so that a comment is never an option. */
  private static List<String> words(String line) {
    var words = new ArrayList<String>();
    boolean quoted = false;
    int start = 0;
    for (int i = 0; i <= line.length(); i++) {
      if (i == line.length() || (!quoted && Character.isWhitespace(line.charAt(i)))) {
        if (i > start) {
          words.add(line.substring(start, i));
        }
        start = i + 1;
      } else if (line.charAt(i) == '"' && (i == 0 || line.charAt(i - 1) != '\\')) {
        quoted = !quoted;
      }
    }
    return words;
  }
}
