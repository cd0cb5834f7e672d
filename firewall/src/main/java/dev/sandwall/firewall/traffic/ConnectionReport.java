package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Rule;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How one exchange went. The path is that of the dropped packet, or else of the first. */
public record ConnectionReport(
    Flow flow,
    Result result,
    @Nullable Rule decidedBy,
    List<TraceEvent> path,
    @Nullable String cause,
    @Nullable Arrival arrival)
    implements Evidence {

  /** Each is observed, in traces and on the wire, and none by waiting. */
  public enum Result {
    /** Data went both ways. */
    CONNECTED,
    /** A reject rule, a reset or an ICMP error turned it away. */
    REFUSED,
    /** A rule dropped it, its reply or its neighbour discovery, and no payload arrived. */
    BLOCKED,
    /** No such host, a reply that went astray, or a payload that arrived with no way back. */
    UNANSWERED;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public ConnectionReport {
    path = List.copyOf(path);
  }
}
