package dev.sandwall.firewall.traffic;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a program ran.
 *
 * @param exitCode null for a background program that is still running
 * @param output its standard output and error together, up to 1 MiB
 * @param drops for each rule that dropped packets meanwhile, the first
 */
public record ProgramReport(@Nullable Integer exitCode, String output, List<TracedPacket> drops) {
  public ProgramReport {
    drops = List.copyOf(drops);
  }
}
