package dev.sandwall.firewall.analysis.probe;

import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Packet;
import org.jspecify.annotations.Nullable;

/**
 * A packet that was sent, and what the kernel did with it.
 *
 * @param answer the packet that was sent the other way behind it, if any
 */
public record Sample(Probe probe, Observation seen, @Nullable Sample answer) {
  public Packet packet() {
    return probe.packet();
  }

  public boolean passed() {
    return seen.verdict() == Verdict.ACCEPT;
  }

  public @Nullable Rule rule() {
    return Traces.decider(seen);
  }
}
