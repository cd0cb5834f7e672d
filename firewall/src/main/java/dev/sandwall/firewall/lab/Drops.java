package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.oracle.Journey;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.TracedPacket;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Notes, until it is closed, the first packet that each rule drops. */
final class Drops implements AutoCloseable {
  private final Watch watch;
  private final Map<Rule, TracedPacket> byRule = new LinkedHashMap<>();
  private final Consumer<List<Journey>> listener = this::note;

  Drops(Watch watch) {
    this.watch = watch;
    watch.addListener(listener);
  }

  List<TracedPacket> soFar() {
    return List.copyOf(byRule.values());
  }

  @Override
  public void close() {
    watch.removeListener(listener);
  }

  private void note(List<Journey> journeys) {
    for (Journey journey : journeys) {
      TraceEvent.Matched drop = journey.drop();
      if (drop != null) {
        byRule.computeIfAbsent(
            drop.rule(),
            rule -> new TracedPacket(journey.first().toString(), rule, journey.path()));
      }
    }
  }
}
