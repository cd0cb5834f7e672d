package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Rule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What was observed of one packet, whether forged, part of a connection or leaked. */
public interface Evidence {
  /** The drop, else the last accepting rule, else a policy; null if no rule decided. */
  @Nullable Rule decidedBy();

  /** Its way through the firewall; empty if it never entered. */
  List<TraceEvent> path();

  /** Where it landed; null if nowhere, or if the wire was not watched. */
  default @Nullable Arrival arrival() {
    return null;
  }

  /** The likely reason, where no rule is the reason. */
  default @Nullable String cause() {
    return null;
  }
}
