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
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sockets that wait, on every machine of the lab, for a connection to land. NAT can make them
 * thousands, so those that one connection did not touch stay for the next of its kind.
 */
final class Listeners implements AutoCloseable {
  private final Network network;
  // By port, then by host. A host is absent where a program has the port.
  private final Map<Integer, Map<String, IpSocket>> sockets = new HashMap<>();
  private int protocol;
  private boolean v6;

  Listeners(Network network) {
    this.network = network;
  }

  /** Listens on these ports too. */
  void open(Set<Integer> ports) {
    for (int port : Protocols.hasPorts(protocol) ? ports : Set.<Integer>of()) {
      if (!sockets.containsKey(port)) {
        var byHost = new HashMap<String, IpSocket>();
        sockets.put(port, byHost);
        network.nodes().forEach(node -> listen(node, port, byHost));
      }
    }
  }

  /** Makes way for a client: it may need its source port, or listeners of another kind. */
  void prepareFor(Flow client) {
    if (client.protocol() != protocol || client.v6() != v6) {
      close();
    }
    protocol = client.protocol();
    v6 = client.v6();
    close(client.sourcePort());
  }

  /** Whether a packet that lands so finds a listener. */
  boolean cover(Arrival arrival) {
    return !Protocols.hasPorts(protocol) || sockets.containsKey(arrival.flow().destinationPort());
  }

  /** The server's end, once the connection has landed; for UDP, with the first datagram. */
  Conversation.@Nullable Server accept(Arrival arrival) {
    int port = arrival.flow().destinationPort();
    Map<String, IpSocket> byHost = sockets.get(port);
    if (byHost == null) {
      return null;
    }
    IpSocket own = byHost.get(arrival.host());
    if (own == null) {
      throw SandwallException.badInput(
          "the connection lands on port "
              + port
              + " of "
              + arrival.host()
              + ", where a program listens",
          "connect brings its own listener; to reach a program's, use a run step");
    }
    Conversation.Server server = accept(own, arrival);
    // tproxy diverts to another port, and leaves the packet as it is.
    for (Map<String, IpSocket> others : sockets.values()) {
      IpSocket other = others.get(arrival.host());
      if (server == null && other != null) {
        server = accept(other, arrival);
      }
    }
    return server;
  }

  /** Closes one port's listeners, with whatever waits in them. */
  void close(int port) {
    Map<String, IpSocket> byHost = sockets.remove(port);
    if (byHost != null) {
      byHost.values().forEach(IpSocket::close);
    }
  }

  @Override
  public void close() {
    Set.copyOf(sockets.keySet()).forEach(this::close);
  }

  private Conversation.@Nullable Server accept(IpSocket listener, Arrival arrival) {
    if (protocol == Protocols.TCP) {
      IpSocket accepted = listener.accept();
      return accepted == null ? null : new Conversation.Server(accepted, 0);
    }
    byte[] first = listener.receive();
    return first == null ? null : new Conversation.Server(answerFrom(arrival), first.length);
  }

  private void listen(Node node, int port, Map<String, IpSocket> byHost) {
    boolean tcp = protocol == Protocols.TCP;
    IpSocket socket = node.namespace().call(() -> tcp ? IpSocket.tcp(v6) : IpSocket.udp(v6));
    byHost.put(node.name(), socket);
    try {
      // As a transparent proxy's must, so that tproxy finds it.
      socket.allowForeignSource();
      socket.bind(Ip.any(v6).bytes(), port, 0);
      if (tcp) {
        socket.listen();
      }
    } catch (SyscallException e) {
      if (e.errno() != Errno.EADDRINUSE) {
        throw e;
      }
      byHost.remove(node.name());
      socket.close();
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
