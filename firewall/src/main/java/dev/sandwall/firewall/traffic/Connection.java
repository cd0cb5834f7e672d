package dev.sandwall.firewall.traffic;

import static dev.sandwall.firewall.SandwallException.badInput;

import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.topology.Topology;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A connection to try with real sockets, to a listener that starts wherever the traffic lands.
 *
 * @param sourcePort 0 for a fresh one
 * @param keepAs the name under which it stays open for another exchange
 */
public record Connection(
    @Nullable String sender,
    Identity identity,
    int protocol,
    @Nullable Ip source,
    @Nullable Ip destination,
    int sourcePort,
    int destinationPort,
    int payloadSize,
    @Nullable String keepAs) {

  public static final int LARGEST_STREAM = 16 << 20;
  private static final int LARGEST_DATAGRAM = 65507;

  public Connection {
    if (protocol != Protocols.TCP && protocol != Protocols.UDP && !Protocols.isIcmp(protocol)) {
      throw badInput(
          "a connection is tcp, udp or icmp, not " + Protocols.name(protocol),
          "a packet step sends any protocol");
    }
    Packet.requireWithin("src_port", sourcePort, 0, 65535);
    Packet.requireWithin("dst_port", destinationPort, 1, 65535);
    Packet.requireWithin(
        "payload_size",
        payloadSize,
        1,
        protocol == Protocols.TCP ? LARGEST_STREAM : LARGEST_DATAGRAM);
  }

  public static Connection tcp(int port) {
    return of(Protocols.TCP, port);
  }

  public static Connection udp(int port) {
    return of(Protocols.UDP, port);
  }

  public static Connection ping() {
    return of(Protocols.ICMP, 80);
  }

  public static Connection of(int protocol, int port) {
    return new Connection(null, Identity.ROOT, protocol, null, null, 0, port, 32, null);
  }

  /** The host that connects, or "firewall". */
  public Connection from(String host) {
    return with(draft -> draft.sender = host);
  }

  public Connection as(Identity owner) {
    return with(draft -> draft.identity = owner);
  }

  public Connection to(String address) {
    return with(draft -> draft.destination = Ip.parse(address));
  }

  public Connection withSource(String address) {
    return with(draft -> draft.source = Ip.parse(address));
  }

  public Connection withSourcePort(int port) {
    return with(draft -> draft.sourcePort = port);
  }

  /** How many bytes go each way. */
  public Connection withPayloadSize(int bytes) {
    return with(draft -> draft.payloadSize = bytes);
  }

  public Connection keep(String name) {
    return with(draft -> draft.keepAs = name);
  }

  /** Its two ends in a topology, or an exception that says why it has none there. */
  public Endpoints endpoints(Topology topology) {
    Endpoints ends = Endpoints.resolve(topology, sender, protocol, source, destination);
    Ip to = ends.destination();
    if (to.isMulticast()
        || topology.interfaces().stream()
            .anyMatch(link -> link.addresses().stream().anyMatch(own -> own.hasBroadcast(to)))) {
      throw badInput("a connection cannot go to the group " + to, "a packet step can");
    }
    return ends;
  }

  private Connection with(Consumer<Draft> change) {
    var draft = new Draft();
    change.accept(draft);
    return new Connection(
        draft.sender,
        draft.identity,
        draft.protocol,
        draft.source,
        draft.destination,
        draft.sourcePort,
        draft.destinationPort,
        draft.payloadSize,
        draft.keepAs);
  }

  /** A copy that can change, so that each method above names only what it changes. */
  private final class Draft {
    @Nullable String sender = Connection.this.sender;
    Identity identity = Connection.this.identity;
    int protocol = Connection.this.protocol;
    @Nullable Ip source = Connection.this.source;
    @Nullable Ip destination = Connection.this.destination;
    int sourcePort = Connection.this.sourcePort;
    int destinationPort = Connection.this.destinationPort;
    int payloadSize = Connection.this.payloadSize;
    @Nullable String keepAs = Connection.this.keepAs;
  }
}
