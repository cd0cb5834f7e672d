package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the kernel did with one forged packet.
 *
 * @param reply null in a sweep that did not watch the wire
 */
public record Observation(
    String sender,
    Flow flow,
    Verdict verdict,
    @Nullable Rule decidedBy,
    List<TraceEvent> path,
    @Nullable String cause,
    @Nullable Reply reply,
    @Nullable Arrival arrival)
    implements Evidence {

  public Observation {
    path = List.copyOf(path);
  }
}
