package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.oracle.Journey;
import dev.sandwall.firewall.oracle.TraceEvent;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Picks, from all journeys during an exchange, those of its connection that tell how it went. */
final class ConnectionTraces {
  private final Flow client;
  // Both directions, before and after each translation.
  private final Set<Flow> flows = new HashSet<>();
  private final Set<List<Ip>> addressPairs = new HashSet<>();
  private final Set<Ip> addresses = new HashSet<>();

  /** The client's first packet. */
  @Nullable Journey first;

  /** The first of the client's that passed its last hook. */
  @Nullable Journey passed;

  /** The first that a rule dropped silently: of the connection, or else of what it needs. */
  @Nullable Journey dropped;

  @Nullable Journey rejected;

  /** The first that neither passed nor was dropped. */
  @Nullable Journey lost;

  private boolean droppedOwn;

  ConnectionTraces(Flow client) {
    this.client = client;
  }

  /** Returns whether any of the journeys was the connection's own. */
  boolean add(List<Journey> journeys) {
    boolean any = false;
    for (Journey journey : journeys) {
      Headers headers = journey.first();
      if (first == null && isFromClient(headers)) {
        first = journey;
        learn(headers.flow());
      }
      boolean own = isOwn(headers);
      if (own) {
        journey.flows().forEach(this::learn);
        if (passed == null && journey.pass() != null && isFromClient(headers)) {
          passed = journey;
        }
      }
      if (own || headers.isNeighbourDiscovery() || isErrorAboutIt(headers)) {
        note(journey, own);
      }
      any |= own;
    }
    return any;
  }

  private void note(Journey journey, boolean own) {
    TraceEvent.Matched drop = journey.drop();
    if (drop == null) {
      if (own && lost == null && journey.pass() == null && !journey.first().fragment()) {
        lost = journey;
      }
    } else if (own && drop.action() == TraceEvent.Action.REJECT) {
      rejected = rejected == null ? journey : rejected;
    } else if (dropped == null || (own && !droppedOwn)) {
      dropped = journey;
      droppedOwn = own;
    }
  }

  // The source is left out, since the kernel chooses it.
  private boolean isFromClient(Headers headers) {
    Flow flow = headers.flow();
    return flow.destination().equals(client.destination())
        && !headers.isNeighbourDiscovery()
        && (headers.fragment()
            || (flow.protocol() == client.protocol()
                && flow.sourcePort() == client.sourcePort()
                && flow.destinationPort() == client.destinationPort()));
  }

  private boolean isOwn(Headers headers) {
    Flow flow = headers.flow();
    if (headers.isNeighbourDiscovery()) {
      return false;
    }
    // Fragments show no ports, and an answer to them may be whole.
    boolean byAddress = headers.fragment() || (first != null && first.first().fragment());
    return byAddress
        ? addressPairs.contains(List.of(flow.source(), flow.destination()))
        : flows.contains(flow);
  }

  private boolean isErrorAboutIt(Headers headers) {
    return Protocols.isIcmp(headers.flow().protocol())
        && headers.isUnreachable()
        && addresses.contains(headers.flow().destination());
  }

  private void learn(Flow flow) {
    for (Flow direction : List.of(flow, flow.reversed())) {
      flows.add(direction);
      addressPairs.add(List.of(direction.source(), direction.destination()));
      addresses.add(direction.source());
    }
  }
}
