package dev.sandwall.firewall.oracle;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.oracle.TraceEvent.Action;
import dev.sandwall.firewall.oracle.TraceEvent.Matched;
import dev.sandwall.firewall.rules.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** All that was traced of one packet, from where it entered the firewall. */
public final class Journey {
  /**
   * A packet seen at one of our exits.
   *
   * @param interfaceIndex where it is going; 0 for the firewall itself
   */
  public record Sighting(Headers headers, int interfaceIndex) {}

  /** Where the packet was last seen, and what routing knew of it. */
  public record LastSeen(Stage stage, Headers headers, int inputIndex, int outputIndex, int mark) {}

  /** How far a packet got, by the last chain that saw it. */
  public enum Stage {
    BEFORE_ROUTING,
    AT_ROUTING,
    AFTER_ROUTING,
    BEFORE_THE_WIRE
  }

  final List<Visit> visits = new ArrayList<>(6);
  private final IntFunction<String> interfaceNames;
  private final boolean mayHaveGaps;

  Journey(IntFunction<String> interfaceNames, boolean mayHaveGaps) {
    this.mayHaveGaps = mayHaveGaps;
    this.interfaceNames = interfaceNames;
  }

  /** Its headers when it was first seen. */
  public Headers first() {
    return visits.getFirst().headers;
  }

  /** The interface that it came in by; 0 if the firewall sent it. */
  public int entryIndex() {
    return visits.getFirst().inputIndex;
  }

  public List<Flow> flows() {
    return visits.stream().map(visit -> visit.headers.flow()).distinct().toList();
  }

  /** The first sighting after its last hook. */
  public @Nullable Sighting pass() {
    for (Visit visit : visits) {
      if (visit.isPass()) {
        return new Sighting(visit.headers, visit.outputIndex);
      }
    }
    return null;
  }

  /** The rule or policy that dropped it. */
  public @Nullable Matched drop() {
    for (Visit visit : visits) {
      Matched drop = visit.drop();
      if (drop != null) {
        return drop;
      }
    }
    return null;
  }

  /**
   * The drop, else the last rule that accepted it, else a NAT rule, else a policy. Null if it met
   * none, or if a rule may have turned its trace off for a while.
   */
  public @Nullable Rule decidedBy() {
    Matched drop = drop();
    if (drop != null) {
      return drop.rule();
    }
    Rule best = null;
    for (Visit visit : visits) {
      Matched end = visit.conclusion();

      if (end != null
          && (best == null || (!visit.natPolicy && weight(end.rule()) >= weight(best)))) {
        best = end.rule();
      }
    }
    return mayHaveGaps ? null : best;
  }

  public LastSeen lastSeen() {
    Visit last = visits.getLast();
    Stage stage =
        switch (last.hook) {
          case INGRESS -> Stage.BEFORE_ROUTING;
          case PREROUTING -> last.probe == null ? Stage.BEFORE_ROUTING : Stage.AT_ROUTING;
          case POSTROUTING -> last.probe == null ? Stage.AFTER_ROUTING : Stage.BEFORE_THE_WIRE;
          case INPUT, FORWARD, OUTPUT, EGRESS -> Stage.AFTER_ROUTING;
        };
    return new LastSeen(stage, last.headers, last.inputIndex, last.outputIndex, last.mark);
  }

  /** Its story, without our own chains. */
  public List<TraceEvent> path() {
    var path = new ArrayList<TraceEvent>(4);
    path.add(new TraceEvent.Entered(name(entryIndex())));
    Headers previous = first();
    for (Visit visit : visits) {
      if (!visit.headers.fragment()
          && !previous.fragment()
          && !visit.headers.flow().equals(previous.flow())) {
        path.add(new TraceEvent.Translated(visit.headers.flow()));
      }
      previous = visit.headers;
      path.addAll(visit.matches);
      if (visit.isPass()) {
        path.add(new TraceEvent.Passed(name(visit.outputIndex)));
        break;
      }
    }
    return path;
  }

  /** A queue or steal that the packet did not come back from. */
  public @Nullable Matched takenBy() {
    Matched end = visits.getLast().conclusion();
    return end != null && (end.action() == Action.QUEUE || end.action() == Action.STEAL)
        ? end
        : null;
  }

  private @Nullable String name(int interfaceIndex) {
    return interfaceIndex == 0 ? null : interfaceNames.apply(interfaceIndex);
  }

  private static int weight(Rule rule) {
    return switch (rule.kind()) {
      case POLICY -> 0;
      case NAT -> 1;
      case REJECT, OTHER -> 2;
    };
  }
}
