package dev.sandwall.firewall.analysis.model;

import dev.sandwall.firewall.analysis.space.Region;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.Observation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Packets that the rules should all treat alike. That is a prediction, until a probe is sent.
 *
 * @param exits for each way out, the packets that would take it
 * @param translation what NAT does to them, in words; empty for nothing
 * @param rejectCode what a reject answers them with, as {@link Operands#rejectCode} tells
 */
public record PacketClass(
    Region region,
    Verdict verdict,
    @Nullable Rule rule,
    List<Integer> exits,
    String translation,
    int rejectCode,
    boolean redirected) {

  /** Whether a member fared as predicted. */
  public boolean isBorneOutBy(Observation seen) {
    return seen.verdict() == verdict
        && (rule == null || rule.kind() == Rule.Kind.POLICY || Traces.rules(seen).contains(rule));
  }
}
