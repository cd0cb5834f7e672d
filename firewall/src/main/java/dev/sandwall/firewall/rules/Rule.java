package dev.sandwall.firewall.rules;

import dev.sandwall.firewall.Location;
import org.jspecify.annotations.Nullable;

/**
 * A rule of the loaded ruleset, or a chain's policy.
 *
 * @param handle the kernel's number for it within its table; 0 for a policy
 * @param location null where the line is not certain, as for a rule that a program added
 * @param text as the user wrote it, or else as nft lists it
 */
public record Rule(
    String family,
    String table,
    String chain,
    long handle,
    Kind kind,
    @Nullable Location location,
    String text) {

  /** What a rule does that its traced verdict does not tell. */
  public enum Kind {
    POLICY,
    /** It answers the sender, and is traced as a drop. */
    REJECT,
    /** It translates or diverts, and is traced as an accept. */
    NAT,
    OTHER
  }

  @Override
  public String toString() {
    String chainName = family + " " + table + " " + chain;
    return (location == null ? "" : location + ": ") + text + " (" + chainName + ")";
  }
}
