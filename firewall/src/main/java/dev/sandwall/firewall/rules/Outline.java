package dev.sandwall.firewall.rules;

import dev.sandwall.firewall.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which statements of a script make rules, chain by chain. The kernel numbers rules in the order of
 * their creation, so the n-th statement of a chain made the rule with its n-th new handle.
 */
final class Outline {
  /**
   * The source of one rule.
   *
   * @param inline the chain that it spells out behind "jump" or "goto"
   */
  record Statement(Location location, String text, @Nullable Chain inline) {}

  /** What a script says of one chain. */
  static final class Chain {
    final List<Statement> rules = new ArrayList<>();
    @Nullable Location declaration;
    @Nullable Location policy;

    /** Whether a rule was replaced under its old handle, so that older sources may be wrong. */
    boolean replaced;
  }

  private final Map<String, Map<String, Chain>> tables = new HashMap<>();

  Chain chain(String family, String table, String chain) {
    return table(family, table).computeIfAbsent(chain, _ -> new Chain());
  }

  void flushChain(String family, String table, String chain) {
    chain(family, table, chain).rules.clear();
  }

  void flushTable(String family, String table) {
    table(family, table).values().forEach(chain -> chain.rules.clear());
  }

  void deleteTable(String family, String table) {
    table(family, table).clear();
  }

  /** Forgets the tables of one family, or with an empty name all. */
  void flushRuleset(String family) {
    tables.keySet().removeIf(key -> family.isEmpty() || key.startsWith(family + " "));
  }

  private Map<String, Chain> table(String family, String table) {
    return tables.computeIfAbsent(family + " " + table, _ -> new HashMap<>());
  }
}
