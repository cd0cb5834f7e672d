package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.network.Node;
import dev.sandwall.firewall.traffic.Arrival;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.socket.IpSocket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sockets that wait, on every machine of the lab, for one connection to land. */
final class Listeners implements AutoCloseable {
  private record Listener(String host, IpSocket socket) {}

  private final Network network;
  private final boolean tcp;
  private final Set<Integer> ports;
  private final List<Listener> listeners = new ArrayList<>();
  private final Set<String> taken = new HashSet<>();

  Listeners(Network network, Flow client, Set<Integer> ports) {
    this.network = network;
    this.tcp = client.protocol() == Protocols.TCP;
    this.ports = Protocols.hasPorts(client.protocol()) ? Set.copyOf(ports) : Set.of();
    try {
      for (Node node : network.nodes()) {
        this.ports.forEach(port -> listen(node, client.v6(), port));
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Whether a packet that lands so finds a listener of ours. */
  boolean cover(Arrival arrival) {
    return ports.isEmpty() || ports.contains(arrival.flow().destinationPort());
  }

  /** The server's end, once the connection has landed; for UDP, with the first datagram. */
  Conversation.@Nullable Server accept(Arrival arrival) {
    int port = arrival.flow().destinationPort();
    if (taken.contains(arrival.host() + ":" + port)) {
      throw SandwallException.badInput(
          "the connection lands on port "
              + port
              + " of "
              + arrival.host()
              + ", where a program listens",
          "connect brings its own listener; to reach a program's, use a run step");
    }
    for (Listener listener : listeners) {
      if (listener.host.equals(arrival.host())) {
        IpSocket accepted = tcp ? listener.socket.accept() : null;
        if (accepted != null) {
          return new Conversation.Server(accepted, 0);
        }
        byte[] first = tcp ? null : listener.socket.receive();
        if (first != null) {
          return new Conversation.Server(answerFrom(arrival), first.length);
        }
      }
    }
    return null;
  }

  @Override
  public void close() {
    listeners.forEach(listener -> listener.socket.close());
  }

  private void listen(Node node, boolean v6, int port) {
    IpSocket socket = node.namespace().call(() -> tcp ? IpSocket.tcp(v6) : IpSocket.udp(v6));
    try {
      // As a transparent proxy's must, so that tproxy finds it.
      socket.allowForeignSource();
      socket.bind(Ip.any(v6).bytes(), port, 0);
      if (tcp) {
        socket.listen();
      }
      listeners.add(new Listener(node.name(), socket));
    } catch (SyscallException e) {
      socket.close();
      if (e.errno() != Errno.EADDRINUSE) {
        throw e;
      }
      taken.add(node.name() + ":" + port);
    }
  }

  /** A wildcard socket might answer from another of the host's addresses. */
  private IpSocket answerFrom(Arrival arrival) {
    Node node = network.node(arrival.host());
    Flow flow = arrival.flow();
    IpSocket socket = node.namespace().call(() -> IpSocket.udp(flow.v6()));
    try {
      socket.allowForeignSource();
      socket.bind(
          flow.destination().bytes(), flow.destinationPort(), node.scopeOf(flow.destination()));
      socket.connect(flow.source().bytes(), flow.sourcePort(), node.scopeOf(flow.source()));
    } catch (SyscallException noRouteBack) {
      // Its sends then fail, and the connection is unanswered.
    }
    return socket;
  }
}
