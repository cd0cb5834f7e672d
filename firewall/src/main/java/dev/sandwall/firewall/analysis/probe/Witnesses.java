package dev.sandwall.firewall.analysis.probe;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Region;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Icmp;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.TcpFlag;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Identity;
import dev.sandwall.firewall.traffic.Packet;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Chooses from a region the packet that a person would: a SYN from a host to a known address. */
public final class Witnesses {
  private static final long PLAIN_MAC = 0x0200_5a00_0001L;
  private static final int FIRST_PORT = 40_000;
  private static final int PORTS = 20_000;

  /** Set aside for experiments by RFC 3692, so that no kernel module has an opinion on it. */
  private static final int PLAIN_PROTOCOL = 253;

  private final Wiring wiring;
  private final Space space;
  private final Bdd bdd;
  private final List<Integer> protocols;
  private final int[] ownAddress;
  private final int[] otherHosts;
  private final int ported;
  private int chosen;

  public Witnesses(Wiring wiring) {
    this.wiring = wiring;
    space = wiring.space();
    bdd = space.bdd();
    ported = wiring.ported();
    protocols =
        List.of(
            bdd.and(space.is(Field.PROTOCOL, Protocols.TCP), wiring.opening()),
            space.is(Field.PROTOCOL, Protocols.UDP),
            bdd.and(wiring.icmp(), wiring.opening()),
            space.is(Field.PROTOCOL, PLAIN_PROTOCOL),
            bdd.or(wiring.icmp(), space.is(Field.PROTOCOL, Protocols.TCP)));
    ownAddress = new int[wiring.self() + 1];
    otherHosts = new int[wiring.self() + 1];
    Arrays.setAll(ownAddress, i -> to(wiring.address(i)));
    int hosts =
        bdd.any(
            IntStream.range(0, wiring.self()).mapToObj(i -> to(wiring.hostAddress(i))).toList());
    Arrays.setAll(otherHosts, i -> bdd.minus(hosts, to(wiring.hostAddress(i))));
  }

  /** Null if the region is empty. */
  public @Nullable Probe of(Region region) {
    if (space.isEmpty(region)) {
      return null;
    }
    Region narrowed = narrow(region, protocols);
    int sender = read(requireNonNull(space.find(narrowed, preferred(0))), Field.SENDER);
    narrowed = narrowed.less(bdd.not(space.is(Field.SENDER, sender)));
    narrowed = narrow(narrowed, List.of(ownAddress[sender], otherHosts[sender]));
    BitSet bits = requireNonNull(space.find(narrowed, preferred(sender)));
    if (!space.address(bits, Field.SOURCE).equals(wiring.hostAddress(sender))) {
      // Of a prefix, an address near its start.
      space.write(bits, Field.SOURCE, Space.constant(new Ip(space.v6(), 0, 2).bytes()));
      bits = requireNonNull(space.find(narrowed, bits));
    }
    chosen++;
    return new Probe(packet(bits), bits);
  }

  /** The region's part in the first of some sets that has one; else all of it. */
  private Region narrow(Region region, List<Integer> wishes) {
    for (int wish : wishes) {
      Region part = region.less(bdd.not(wish));
      if (!space.isEmpty(part)) {
        return part;
      }
    }
    return region;
  }

  private int to(@Nullable Ip address) {
    return address == null ? FALSE : space.equalTo(space.vector(Field.DESTINATION), address);
  }

  private BitSet preferred(int sender) {
    var bits = new BitSet();
    Ip example = Ip.parse(space.v6() ? "2001:db8:ffff::2" : "203.0.113.2");
    Ip source = Objects.requireNonNullElse(wiring.hostAddress(sender), example);
    space.write(bits, Field.SENDER, sender);
    space.write(bits, Field.PROTOCOL, Protocols.TCP);
    space.write(bits, Field.SOURCE, Space.constant(source.bytes()));
    space.write(bits, Field.DESTINATION, Space.constant(example.bytes()));
    // Each probe is a flow of its own, unless its class fixes the port.
    space.write(bits, Field.SOURCE_PORT, FIRST_PORT + chosen % PORTS);
    space.write(bits, Field.DESTINATION_PORT, 80);
    space.write(bits, Field.ICMP_TYPE, space.v6() ? 128 : 8);
    space.write(bits, Field.TCP_FLAGS, TcpFlag.bits(List.of(TcpFlag.SYN)));
    space.write(bits, Field.SOURCE_MAC, ownMac(sender));
    space.write(bits, Field.TTL, 64);
    return bits;
  }

  private long ownMac(int sender) {
    Host host = wiring.host(sender);
    return host == null || host.mac() == null ? PLAIN_MAC : host.mac().value();
  }

  private Packet packet(BitSet bits) {
    int sender = read(bits, Field.SENDER);
    Host host = wiring.host(sender);
    int protocol = read(bits, Field.PROTOCOL);
    Packet packet =
        Packet.of(protocol)
            .from(host == null ? Topology.FIREWALL : host.name())
            .withSource(List.of(space.address(bits, Field.SOURCE)))
            .to(List.of(space.address(bits, Field.DESTINATION)))
            .withTtl(read(bits, Field.TTL))
            .withDscp(read(bits, Field.DSCP));
    if (space.contains(new Region(ported, List.of()), bits)) {
      packet =
          packet
              .withSourcePorts(Ports.of(read(bits, Field.SOURCE_PORT)))
              .toPorts(Ports.of(read(bits, Field.DESTINATION_PORT)));
    }
    if (protocol == Protocols.TCP) {
      packet = packet.withFlags(TcpFlag.of(read(bits, Field.TCP_FLAGS)).toArray(TcpFlag[]::new));
    } else if (Protocols.isIcmp(protocol)) {
      packet =
          packet
              .withIcmpType(Icmp.name(read(bits, Field.ICMP_TYPE), space.v6()).replace("type ", ""))
              .withIcmpCode(read(bits, Field.ICMP_CODE));
    }
    long mac = space.read(bits, Field.SOURCE_MAC);
    if (host != null) {
      boolean tunnel = wiring.topology().interfaceNamed(host.interfaceName()).tunnel();
      return mac == ownMac(sender) || tunnel ? packet : packet.withSourceMac(new Mac(mac));
    }
    int user = read(bits, Field.USER);
    int group = read(bits, Field.GROUP);
    return user == 0 && group == 0
        ? packet
        : packet.as(new Identity(String.valueOf(user), String.valueOf(group)));
  }

  private int read(BitSet bits, Field field) {
    return (int) space.read(bits, field);
  }
}
