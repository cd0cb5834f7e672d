package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Datagram;
import dev.sandwall.firewall.net.Ethernet;
import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.network.Node;
import dev.sandwall.firewall.network.Segment;
import dev.sandwall.firewall.network.Wire;
import dev.sandwall.firewall.oracle.Journey;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.traffic.Endpoints;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.linux.FileIdentity;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.socket.IpSocket;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends one machine's forged packets, and knows them again in the traces. */
sealed interface Injector extends AutoCloseable {
  /**
   * What came of handing a packet to the kernel.
   *
   * @param errno its refusal, or 0. A rule's drop is one too, so the trace has the last word.
   */
  record Sent(Datagram datagram, int tag, int frames, int errno) {}

  static Injector open(Network network, Endpoints ends, Packet packet, FileIdentity owner) {
    Host host = ends.host();
    return host == null
        ? new FromFirewall(network, ends, packet, owner)
        : new FromHost(network.segment(host.interfaceName()), network.member(host), packet);
  }

  /** A host's link takes any frame, but the firewall's socket has one protocol and one source. */
  static boolean servesBoth(Endpoints one, Endpoints other) {
    return one.sender().equals(other.sender())
        && (one.host() != null
            || (one.protocol() == other.protocol() && one.source().equals(other.source())));
  }

  Sent send(Datagram datagram, int tag);

  /** Whether the journey is that of the packet, or of one of its fragments. */
  boolean isOf(Sent sent, Journey journey);

  /** The way for the canary behind these packets. */
  Wire path(Network network);

  @Override
  void close();

  /** Writes whole frames onto the host's link. */
  final class FromHost implements Injector {
    private final Segment segment;
    private final Mac source;
    private final @Nullable Integer vlan;

    FromHost(Segment segment, Segment.Member sender, Packet packet) {
      this.segment = segment;
      source = packet.sourceMac() != null ? packet.sourceMac() : sender.port().mac();
      vlan = packet.vlan();
    }

    @Override
    public Sent send(Datagram datagram, int tag) {
      int ipType = Ethernet.typeOf(datagram.flow());
      byte[] linkHeader =
          segment.isTunnel()
              ? new byte[0]
              : Ethernet.header(source, macFor(datagram.flow().destination()), vlan, ipType);

      List<byte[]> frames = datagram.frames(linkHeader, segment.port().link().mtu(), tag);
      try {
        for (byte[] frame : frames) {
          segment.wire().send(vlan == null ? ipType : Ethernet.VLAN, frame);
        }
        return new Sent(datagram, tag, frames.size(), 0);
      } catch (SyscallException e) {
        if (segment.isUp()) {
          throw e;
        }
        return new Sent(datagram, tag, frames.size(), e.errno());
      }
    }

    @Override
    public boolean isOf(Sent sent, Journey journey) {
      Headers first = journey.first();
      return first.tag() == sent.tag
          && journey.entryIndex() == segment.port().index()
          && first.flow().hasAddressesOf(sent.datagram.flow());
    }

    @Override
    public Wire path(Network network) {
      return segment.isUp() ? segment.wire() : network.anyWire();
    }

    @Override
    public void close() {}

    private Mac macFor(Ip destination) {
      for (Cidr subnet : segment.port().addresses()) {
        if (subnet.hasBroadcast(destination)) {
          return Mac.BROADCAST;
        }
      }
      return destination.isMulticast() ? Mac.ofGroup(destination) : segment.port().mac();
    }
  }

  /** Sends through the firewall's own stack, so that routing and the output hook see it. */
  final class FromFirewall implements Injector {
    private final IpSocket socket;

    private final int scope;

    FromFirewall(Network network, Endpoints ends, Packet packet, FileIdentity owner) {
      Node firewall = network.firewall();
      Ip source = ends.source();
      socket =
          firewall
              .namespace()
              .call(() -> owner.call(() -> IpSocket.raw(source.v6(), ends.protocol())));

      scope = scopeOf(network, source);
      try {
        socket.allowForeignSource();
        socket.setHeader(packet.ttl(), packet.dscp() << 2, packet.dontFragment());
        socket.bind(source.bytes(), 0, scope);
      } catch (SyscallException e) {
        socket.close();
        throw e;
      }
    }

    @Override
    public Sent send(Datagram datagram, int tag) {
      try {
        socket.sendTo(datagram.segment(), datagram.flow().destination().bytes(), scope);
        return new Sent(datagram, tag, 1, 0);
      } catch (SyscallException e) {
        return new Sent(datagram, tag, 1, e.errno());
      }
    }

    // The kernel chooses the tag, so identical packets are told apart by their order alone.
    @Override
    public boolean isOf(Sent sent, Journey journey) {
      if (journey.entryIndex() != 0) {
        return false;
      }
      Headers own = sent.datagram.headers(0);
      return journey.first().flow().equals(own.flow()) && journey.first().detail() == own.detail();
    }

    @Override
    public Wire path(Network network) {
      return network.anyWire();
    }

    @Override
    public void close() {
      socket.close();
    }

    /** The link on which a link-local or multicast destination is meant: that of the source. */
    private static int scopeOf(Network network, Ip source) {
      for (Segment segment : network.segments()) {
        if (segment.port().addresses().stream().anyMatch(own -> own.address().equals(source))) {
          return segment.port().index();
        }
      }
      return network.segments().getFirst().port().index();
    }
  }
}
