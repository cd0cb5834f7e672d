package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A packet that Sandwall did not forge: one that leaked, or one of a program's that was dropped.
 *
 * @param packet its headers, in words
 */
public record TracedPacket(String packet, @Nullable Rule decidedBy, List<TraceEvent> path)
    implements Evidence {

  public TracedPacket {
    path = List.copyOf(path);
  }
}
