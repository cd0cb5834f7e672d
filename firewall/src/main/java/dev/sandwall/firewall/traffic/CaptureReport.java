package dev.sandwall.firewall.traffic;

import java.util.List;

/**
 * What left by an interface. One with no frames exists only for a capture that was proved complete.
 *
 * @param frames how many matched the filter
 * @param leaks the first of them, each with the rule that let it out
 */
public record CaptureReport(String interfaceName, long frames, List<TracedPacket> leaks) {
  public CaptureReport {
    leaks = List.copyOf(leaks);
  }
}
