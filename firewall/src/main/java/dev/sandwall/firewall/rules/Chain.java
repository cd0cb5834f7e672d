package dev.sandwall.firewall.rules;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A chain of the loaded ruleset.
 *
 * @param base null for a chain that rules jump to
 * @param rules in the order that packets meet them
 */
public record Chain(
    String family, String table, String name, @Nullable Base base, List<Rule> rules) {

  /** Where a base chain is attached, and what it does when no rule decides. */
  public record Base(Hook hook, int priority, boolean nat, Rule policy) {}

  public Chain {
    rules = List.copyOf(rules);
  }
}
