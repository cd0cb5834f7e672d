package dev.sandwall.firewall.analysis.probe;

import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.Evidence;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a real stack or a reject sent back for a packet.
 *
 * @param outcome what reached the sender, in words
 * @param path its way through the firewall; empty if none was sent
 */
public record Response(String outcome, List<TraceEvent> path) implements Evidence {
  public static final Response NONE = new Response("nothing", List.of());

  @Override
  public @Nullable Rule decidedBy() {
    return Traces.decider(path);
  }
}
