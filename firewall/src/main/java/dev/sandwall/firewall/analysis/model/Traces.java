package dev.sandwall.firewall.analysis.model;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.TcpFlag;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Endpoints;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Packet;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what the analysis needs from an observed path. */
public final class Traces {
  private static final Set<Hook> FILTERING = Set.of(Hook.INPUT, Hook.FORWARD, Hook.OUTPUT);

  private static final Set<String> NO_FILTERS = Set.of("nat", "mangle", "raw");

  private Traces() {}

  /** The rules and policies that the packet matched. */
  public static List<Rule> rules(Observation seen) {
    return rules(seen.path());
  }

  public static List<Rule> rules(List<TraceEvent> path) {
    var rules = new ArrayList<Rule>();
    for (TraceEvent event : path) {
      if (event instanceof TraceEvent.Matched matched) {
        rules.add(matched.rule());
      }
    }
    return rules;
  }

  /** The rule that dropped it, or else the one that people would say let it through. */
  public static @Nullable Rule decider(Observation seen) {
    Rule other = seen.decidedBy();
    if (seen.verdict() != Verdict.ACCEPT) {
      return other;
    }
    Rule best = acceptor(seen.path());
    return best == null && other != null && other.kind() != Rule.Kind.POLICY ? other : best;
  }

  /** The same for a packet of which only the path is known. */
  public static @Nullable Rule decider(List<TraceEvent> path) {
    return !path.isEmpty()
            && path.getLast() instanceof TraceEvent.Matched end
            && end.action() != TraceEvent.Action.ACCEPT
        ? end.rule()
        : acceptor(path);
  }

  private static @Nullable Rule acceptor(List<TraceEvent> path) {
    Rule best = null;
    int bestWeight = -1;
    Hook bestHook = null;
    for (TraceEvent event : path) {
      if (event instanceof TraceEvent.Matched(Hook hook, Rule rule, TraceEvent.Action action)
          && action == TraceEvent.Action.ACCEPT
          && FILTERING.contains(hook)) {
        int weight = rule.kind() == Rule.Kind.OTHER ? 2 : NO_FILTERS.contains(rule.table()) ? 0 : 1;
        // What the firewall sends to itself is the output hook's to allow.
        if (weight > bestWeight || (weight == bestWeight && hook == bestHook)) {
          best = rule;
          bestWeight = weight;
          bestHook = hook;
        }
      }
    }
    return best;
  }

  /** The interface that it left by, or "firewall"; null if it did not pass. */
  public static @Nullable String exit(Observation seen) {
    if (seen.verdict() == Verdict.ACCEPT
        && seen.path().getLast() instanceof TraceEvent.Passed passed) {
      return passed.interfaceName() == null ? Topology.FIREWALL : passed.interfaceName();
    }
    return null;
  }

  /** Its addresses and ports after NAT. */
  public static Flow lastFlow(Observation seen) {
    Flow flow = seen.flow();
    for (TraceEvent event : seen.path()) {
      flow = event instanceof TraceEvent.Translated translated ? translated.flow() : flow;
    }
    return flow;
  }

  /** What the receiver of an accepted SYN or datagram would answer; null for other packets. */
  public static @Nullable Packet answer(Packet sent, Observation seen, Topology topology) {
    String exit = exit(seen);
    Flow flow = lastFlow(seen);
    boolean syn = flow.protocol() == Protocols.TCP && sent.tcpFlags().equals(Set.of(TcpFlag.SYN));
    if (exit == null || !(syn || flow.protocol() == Protocols.UDP) || flow.source().isLinkLocal()) {
      return null;
    }
    String receiver =
        exit.equals(Topology.FIREWALL)
            ? topology.ownerOf(flow.destination())
            : topology.hostsOn(exit).stream().map(Host::name).findFirst().orElse(null);
    if (receiver == null) {
      return null;
    }
    Flow back = flow.reversed();
    Packet answer =
        Packet.of(back.protocol())
            .from(receiver)
            .withSource(List.of(back.source()))
            .to(List.of(back.destination()))
            .withSourcePorts(Ports.of(back.sourcePort()))
            .toPorts(Ports.of(back.destinationPort()));
    boolean pastFirewall =
        Endpoints.resolve(topology, receiver, back.protocol(), back.source(), back.destination())
                .neighbour(topology)
            != null;
    return pastFirewall ? null : syn ? answer.withFlags(TcpFlag.SYN, TcpFlag.ACK) : answer;
  }

  /** What the sender of a SYN or datagram sends once it has the answer. */
  public static Packet sequel(Packet sent, Observation seen) {
    Packet again = sent.withSourcePorts(Ports.of(seen.flow().sourcePort()));
    return seen.flow().protocol() == Protocols.TCP ? again.withFlags(TcpFlag.ACK) : again;
  }
}
