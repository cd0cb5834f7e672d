package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.network.Node;
import dev.sandwall.firewall.oracle.Journey;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Ruleset;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.traffic.Arrival;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.ConnectionReport;
import dev.sandwall.firewall.traffic.ConnectionReport.Result;
import dev.sandwall.firewall.traffic.Endpoints;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.FileIdentity;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.socket.IpSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Drives connections between real sockets, and keeps those that are to be used again. */
final class Connector implements AutoCloseable {
  /** Each costs a socket on every machine. */
  private static final int MOST_NAT_PORTS = 256;

  /** A NAT range can lead to a port that no rule names; each miss teaches one. */
  private static final int MOST_ATTEMPTS = 16;

  /** Several of TCP's retransmission timeouts, which start at 200 ms and double. */
  private static final Duration RETRANSMISSION = Duration.ofSeconds(10);

  private final Network network;
  private final Watch watch;
  private final FreshPorts freshPorts;
  private final Listeners listeners;
  private final Map<String, Conversation> kept = new HashMap<>();

  Connector(Network network, Watch watch, FreshPorts freshPorts) {
    this.network = network;
    this.watch = watch;
    this.freshPorts = freshPorts;
    listeners = new Listeners(network);
  }

  ConnectionReport connect(
      Connection request, Endpoints ends, FileIdentity owner, Ruleset ruleset) {
    Set<Integer> ports = new HashSet<>();
    Arrays.stream(ruleset.natPorts().toArray()).limit(MOST_NAT_PORTS).forEach(ports::add);
    ports.add(request.destinationPort());
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      // As on a first contact: an earlier step's neighbours would hide rules that break discovery.
      network.forgetNeighbours(Network.Neighbours.DISCOVERED);
      ConnectionReport report = Watch.inOrder(() -> attempt(request, ends, owner, ruleset, ports));
      if (report != null) {
        return report;
      }
    }
    throw new SandwallException(
        Problem.Kind.ORACLE,
        "NAT sent each of "
            + MOST_ATTEMPTS
            + " attempts to another port, where nothing listened yet",
        "a packet step with expected_arrival tests such a rule");
  }

  boolean isKept(String name) {
    return kept.containsKey(name);
  }

  ConnectionReport reuse(String name, Ruleset ruleset) {
    Conversation conversation = kept.get(name);
    if (conversation == null) {
      throw SandwallException.badInput("no open connection is kept as \"" + name + "\"");
    }
    return Watch.inOrder(() -> report(conversation, exchange(conversation), ruleset));
  }

  /** Frees the ports that wait for the next connection, before anything else can meet them. */
  void stopListening() {
    listeners.close();
  }

  @Override
  public void close() {
    stopListening();
    kept.values().forEach(Conversation::close);
  }

  /** Null if it landed on a port with no listener, which is then among the ports. */
  private @Nullable ConnectionReport attempt(
      Connection request, Endpoints ends, FileIdentity owner, Ruleset ruleset, Set<Integer> ports) {
    int port = request.sourcePort() != 0 ? request.sourcePort() : freshPorts.next();
    boolean ported = Protocols.hasPorts(ends.protocol());
    var flow =
        new Flow(
            ends.protocol(),
            ends.source(),
            ported ? port : 0,
            ends.destination(),
            ported ? request.destinationPort() : 0);
    Node node = network.node(ends.sender());
    IpSocket client = node.namespace().call(() -> owner.call(() -> open(flow)));
    var conversation = new Conversation(flow, client, port, request.payloadSize());
    boolean keeps = false;
    boolean listenersAreClean = false;
    try {
      listeners.prepareFor(flow);
      bind(client, node, flow, request.source() != null);
      listeners.open(ports);
      watch.listenForArrivals();
      try {
        client.connect(
            flow.destination().bytes(), flow.destinationPort(), node.scopeOf(flow.destination()));
      } catch (SyscallException e) {
        String cause = Losses.explain(e.errno(), flow);
        return new ConnectionReport(flow, Result.UNANSWERED, null, List.of(), cause, null);
      }
      Host neighbour = ends.neighbour(network.topology());
      conversation.arrival = neighbour == null ? null : new Arrival(neighbour.name(), flow);
      ConnectionTraces traces = exchange(conversation);
      Arrival arrival = conversation.arrival;
      listenersAreClean = conversation.isComplete() || (arrival == null && traces.passed == null);
      if (!conversation.isComplete() && arrival != null && !listeners.cover(arrival)) {
        ports.add(arrival.flow().destinationPort());
        return null;
      }
      keeps = request.keepAs() != null && conversation.isComplete();
      return report(conversation, traces, ruleset);
    } finally {
      // Otherwise a listener may hold half a connection, and answer it in a later step.
      if (listenersAreClean) {
        listeners.close(flow.destinationPort());
      } else {
        listeners.close();
      }

      Conversation ended = keeps ? null : conversation;
      if (request.keepAs() != null) {
        ended = keeps ? kept.put(request.keepAs(), conversation) : ended;
      }
      if (ended != null) {
        ended.close();
      }
    }
  }

  private static IpSocket open(Flow flow) {
    return switch (flow.protocol()) {
      case Protocols.TCP -> IpSocket.tcp(flow.v6());
      case Protocols.UDP -> IpSocket.udp(flow.v6());
      default -> IpSocket.raw(flow.v6(), flow.protocol());
    };
  }

  private static void bind(IpSocket client, Node node, Flow flow, boolean sourceGiven) {
    client.reportIcmpErrors();
    Ip source = sourceGiven ? flow.source() : Ip.any(flow.v6());
    if (sourceGiven) {
      client.allowForeignSource();
    }
    try {
      client.bind(source.bytes(), flow.sourcePort(), node.scopeOf(source));
    } catch (SyscallException e) {
      throw SandwallException.badInput(
          "cannot send from port "
              + flow.sourcePort()
              + " of "
              + source
              + ": "
              + Errno.describe(e.errno()));
    }
  }

  /** Goes on until the answer is in, or until neither sockets nor network have anything left. */
  private ConnectionTraces exchange(Conversation conversation) {
    var traces = new ConnectionTraces(conversation.flow);
    conversation.beginExchange();
    long patienceEnds = System.nanoTime() + RETRANSMISSION.toNanos();
    boolean moving = true;
    while (moving && !conversation.isComplete()) {
      moving = conversation.advance();
      moving |= traces.add(watch.settle());
      Journey.Sighting pass = traces.passed == null ? null : traces.passed.pass();
      if (conversation.arrival == null && pass != null) {
        Arrival arrival = watch.arrival(pass);
        conversation.arrival =
            arrival == null ? null : arrival.withProtocol(conversation.flow.protocol());
      }
      Arrival arrival = conversation.arrival;
      if (arrival != null && conversation.needsServer()) {
        Conversation.Server server = listeners.accept(arrival);
        if (server != null) {
          conversation.attach(server);
          moving = true;
        }
      }
      moving = moving || conversation.advance();
      if (!moving && needsRetransmission(conversation, traces)) {
        moving = watch.awaitTraffic(Duration.ofNanos(patienceEnds - System.nanoTime()));
      }
    }
    traces.add(watch.settle());
    return traces;
  }

  /**
   * Whether no rule is in the way, but only TCP's timers can move it on: after an earlier exchange
   * was dropped, or when synproxy's own handshake with the server has lost a segment.
   */
  private static boolean needsRetransmission(Conversation conversation, ConnectionTraces traces) {
    boolean proxied =
        traces.first != null && traces.first.takenBy() != null && conversation.isEstablished();
    return traces.dropped == null
        && traces.rejected == null
        && !conversation.isComplete()
        && (proxied || conversation.awaitsRetransmission());
  }

  private ConnectionReport report(
      Conversation conversation, ConnectionTraces traces, Ruleset ruleset) {
    if (conversation.isComplete()) {
      return report(conversation, Result.CONNECTED, traces.passed, null);
    }
    if (traces.rejected != null) {
      return report(conversation, Result.REFUSED, traces.rejected, null);
    }
    if (conversation.error() != 0) {
      String cause = "the client was told: " + Errno.describe(conversation.error());
      return report(conversation, Result.REFUSED, traces.first, cause);
    }
    boolean arrived =
        Protocols.isIcmp(conversation.flow.protocol())
            ? traces.passed != null && conversation.arrival != null
            : conversation.payloadArrived();
    if (traces.dropped != null) {
      String what = traces.dropped == traces.first ? null : "dropped: " + traces.dropped.first();
      return arrived
          ? report(
              conversation,
              Result.UNANSWERED,
              traces.dropped,
              "the payload arrived, and then was " + what)
          : report(conversation, Result.BLOCKED, traces.dropped, what);
    }
    Rule traceSwitch = ruleset.traceSwitch();
    if (traceSwitch != null) {
      throw new SandwallException(
          Problem.Kind.ORACLE,
          "the trace may have gone dark, so why " + conversation.flow + " failed was not observed",
          "remove the rule that turns tracing off: " + traceSwitch);
    }
    if (traces.lost != null) {
      return report(
          conversation, Result.UNANSWERED, traces.lost, Losses.explain(traces.lost, network));
    }
    String cause =
        conversation.arrival == null
            ? "no host took it"
            : "it reached "
                + conversation.arrival.host()
                + ", but no answer came back through the firewall";
    return report(
        conversation,
        Result.UNANSWERED,
        traces.passed != null ? traces.passed : traces.first,
        cause);
  }

  private static ConnectionReport report(
      Conversation conversation, Result result, @Nullable Journey shown, @Nullable String cause) {
    // An accepting rule decides nothing about a connection that failed for another reason.
    boolean decided = shown != null && (result == Result.CONNECTED || shown.drop() != null);
    return new ConnectionReport(
        conversation.flow,
        result,
        shown != null && decided ? shown.decidedBy() : null,
        shown == null ? List.of() : shown.path(),
        cause,
        conversation.arrival);
  }
}
