package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Groups observations by verdict and deciding rule, so that a sweep's size costs no memory. */
public final class Tally implements Consumer<Observation> {
  private record Key(Verdict verdict, int protocol, @Nullable Rule rule) {}

  private static final class Group {
    final Observation example;
    final BitSet ports = new BitSet();
    int count;

    Group(Observation example) {
      this.example = example;
    }

    // Rules are compared by identity here, as a shortcut for the common run of like packets.
    @SuppressWarnings("ReferenceEquality")
    boolean continuesWith(Observation next) {
      return next.verdict() == example.verdict()
          && next.decidedBy() == example.decidedBy()
          && next.flow().protocol() == example.flow().protocol();
    }
  }

  private final Map<Key, Group> groups = new LinkedHashMap<>();
  private @Nullable Group latest;

  @Override
  public void accept(Observation observation) {
    if (latest == null || !latest.continuesWith(observation)) {
      var key =
          new Key(observation.verdict(), observation.flow().protocol(), observation.decidedBy());
      latest = groups.computeIfAbsent(key, _ -> new Group(observation));
    }
    latest.count++;
    latest.ports.set(observation.flow().destinationPort());
  }

  /** In the order of their first packets. */
  public List<Outcome> outcomes() {
    var outcomes = new ArrayList<Outcome>();
    for (Group group : groups.values()) {
      outcomes.add(new Outcome(group.example, group.count, Ports.of(group.ports)));
    }
    return outcomes;
  }
}
