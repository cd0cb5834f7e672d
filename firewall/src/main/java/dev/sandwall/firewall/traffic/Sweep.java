package dev.sandwall.firewall.traffic;

import static dev.sandwall.firewall.SandwallException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.net.Datagram;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Icmp;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.Segments;
import dev.sandwall.firewall.net.TcpFlag;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Every combination that a {@link Packet} stands for in a topology. Making one checks them all. */
public final class Sweep {
  public static final int MOST_PACKETS = 2_000_000;

  /** Combinations of protocols and addresses, which unlike ports are held in memory. */
  private static final int MOST_ENDPOINTS = 200_000;

  private static final int[] NO_PORT = {0};

  private final Packet packet;
  private final byte[] payload;
  private final List<Endpoints> endpoints = new ArrayList<>();
  private final long size;

  public Sweep(Packet packet, Topology topology) {
    this.packet = packet;
    byte[] text = packet.payload().getBytes(UTF_8);
    if (packet.payloadSize() > 0 && packet.payloadSize() < text.length) {
      throw badInput("the payload has " + text.length + " bytes, more than payload_size");
    }
    payload = Arrays.copyOf(text, Math.max(text.length, packet.payloadSize()));
    List<@Nullable Ip> sources = orDefault(packet.sources());
    List<@Nullable Ip> destinations = orDefault(packet.destinations());
    if ((long) packet.protocols().size() * sources.size() * destinations.size() > MOST_ENDPOINTS) {
      throw tooMany(MOST_ENDPOINTS + " combinations of protocols and addresses");
    }
    // Lists that both hold both families pair like with like.
    boolean dualStack = hasBothFamilies(packet.sources()) && hasBothFamilies(packet.destinations());
    double total = 0;
    for (int protocol : packet.protocols()) {
      for (Ip source : sources) {
        for (Ip destination : destinations) {
          if (!dualStack
              || source == null
              || destination == null
              || source.v6() == destination.v6()) {
            Endpoints ends =
                Endpoints.resolve(topology, packet.sender(), protocol, source, destination);
            check(ends, topology);
            endpoints.add(ends);
            total += packetsFor(ends);
          }
        }
      }
    }
    if (total > MOST_PACKETS) {
      throw tooMany("%,d packets, and this one asks for %,.0f".formatted(MOST_PACKETS, total));
    }
    size = (long) total;
  }

  public Packet packet() {
    return packet;
  }

  public long size() {
    return size;
  }

  public boolean hasIpv6() {
    return endpoints.stream().anyMatch(ends -> ends.source().v6());
  }

  /** Forges each packet in turn. */
  public void forEach(IntSupplier freshPort, BiConsumer<Endpoints, Datagram> each) {
    int[] destinationPorts = packet.destinationPorts().toArray();
    int[] named = packet.sourcePorts().toArray();
    for (int repetition = 0; repetition < packet.count(); repetition++) {
      int[] sourcePorts = named.length > 0 ? named : new int[] {freshPort.getAsInt()};
      for (Endpoints ends : endpoints) {
        boolean ported = Protocols.hasPorts(ends.protocol());
        for (int sourcePort : ported ? sourcePorts : Arrays.copyOf(sourcePorts, 1)) {
          for (int destinationPort : ported ? destinationPorts : NO_PORT) {
            var flow =
                new Flow(
                    ends.protocol(),
                    ends.source(),
                    ported ? sourcePort : 0,
                    ends.destination(),
                    destinationPort);
            byte[] segment = segment(flow, sourcePort);
            each.accept(
                ends,
                new Datagram(flow, segment, packet.ttl(), packet.dscp(), packet.dontFragment()));
          }
        }
      }
    }
  }

  /** The first packet in words, and how many there are. */
  @Override
  public String toString() {
    Endpoints first = endpoints.getFirst();
    String ports = Protocols.hasPorts(first.protocol()) ? " port " + packet.destinationPorts() : "";
    return Protocols.name(first.protocol())
        + " from "
        + first.sender()
        + (packet.sources().isEmpty() ? "" : " as " + first.source())
        + " to "
        + first.destination()
        + ports
        + (endpoints.size() > 1 ? " and more" : "")
        + (size > 1 ? " (" + size + " packets)" : "");
  }

  private byte[] segment(Flow flow, int identifier) {
    if (flow.protocol() == Protocols.TCP) {
      return Segments.tcp(flow, TcpFlag.bits(packet.tcpFlags()), payload);
    }
    if (Protocols.isIcmp(flow.protocol())) {
      int type = Icmp.type(packet.icmpType(), flow.v6());
      return Segments.icmp(flow, type, packet.icmpCode(), identifier, payload);
    }
    return Segments.opening(flow, payload);
  }

  private double packetsFor(Endpoints ends) {
    double ports =
        (double) Math.max(1, packet.sourcePorts().size()) * packet.destinationPorts().size();
    return packet.count() * (Protocols.hasPorts(ends.protocol()) ? ports : 1);
  }

  private void check(Endpoints ends, Topology topology) {
    boolean v6 = ends.source().v6();
    if (Protocols.isIcmp(ends.protocol())) {
      Icmp.type(packet.icmpType(), v6);
    }
    int length = Segments.headerLength(ends.protocol()) + payload.length;
    if (length + (v6 ? 0 : 20) > 65535) {
      throw badInput("a payload of " + payload.length + " bytes does not fit an IP packet");
    }
    Host host = ends.host();
    Interface link = host == null ? null : topology.interfaceNamed(host.interfaceName());
    if ((link == null || link.tunnel()) && (packet.sourceMac() != null || packet.vlan() != null)) {
      throw badInput("src_mac and vlan need a sender on an Ethernet link to the firewall");
    }
    if (link == null) {
      if (packet.ttl() == 0 || ends.protocol() == 0 || ends.protocol() == 255) {
        throw badInput("the firewall's own stack cannot send ttl 0, or protocol 0 or 255");
      }
      return;
    }
    if (packet.identity().isGiven()) {
      throw badInput(
          "user and group are known only to the machine that sends", "add from: firewall");
    }
    if (packet.dontFragment() && length + (v6 ? 40 : 20) > link.mtu()) {
      throw badInput(
          "with dont_fragment the packet does not fit the sender's own link, of MTU " + link.mtu(),
          "lower payload_size, or raise the mtu of " + link.name());
    }
    Host neighbour = ends.neighbour(topology);
    if (neighbour != null && !neighbour.equals(host)) {
      throw badInput(
          ends.sender()
              + " reaches "
              + neighbour.name()
              + " through their switch, past the firewall",
          "no rule sees such a packet; a connect step shows that it gets through");
    }
  }

  private static boolean hasBothFamilies(List<Ip> addresses) {
    return addresses.stream().anyMatch(Ip::v6) && !addresses.stream().allMatch(Ip::v6);
  }

  private static List<@Nullable Ip> orDefault(List<Ip> addresses) {
    return addresses.isEmpty()
        ? Collections.<@Nullable Ip>singletonList(null)
        : new ArrayList<@Nullable Ip>(addresses);
  }

  private static RuntimeException tooMany(String limit) {
    return badInput("a step sends at most " + limit, "narrow its ranges, or split it");
  }
}
