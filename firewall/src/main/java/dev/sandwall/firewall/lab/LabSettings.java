package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.oracle.TraceSettings;
import java.time.Duration;
import java.util.Map;

/**
 * What a lab needs to know besides its topology.
 *
 * @param timeout how long the lab may be in use
 * @param users numbers for the names of users and groups, over this machine's own
 */
public record LabSettings(Duration timeout, Map<String, Integer> users, TraceSettings traces) {
  public static final LabSettings DEFAULT =
      new LabSettings(Duration.ofMinutes(5), Map.of(), TraceSettings.DEFAULT);

  public LabSettings {
    users = Map.copyOf(users);
  }

  public LabSettings withTimeout(Duration limit) {
    return new LabSettings(limit, users, traces);
  }

  public LabSettings withUsers(Map<String, Integer> numbers) {
    return new LabSettings(timeout, numbers, traces);
  }

  public LabSettings withTraces(TraceSettings settings) {
    return new LabSettings(timeout, users, settings);
  }
}
