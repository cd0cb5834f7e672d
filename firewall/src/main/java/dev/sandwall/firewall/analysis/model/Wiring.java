package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What a topology means for the packets of one family: which can be sent, and where they are
 * routed. Interfaces are numbered as the topology lists them. The number after them stands for the
 * firewall as a sender, and for local delivery as a way out.
 */
public final class Wiring {
  private static final List<String> NO_UNICAST =
      List.of(
          "0.0.0.0/8",
          "127.0.0.0/8",
          "224.0.0.0/4",
          "255.255.255.255/32",
          "::/127",
          "ff00::/8",
          "::ffff:0:0/96");

  private record Prefix(Cidr to, int exit) {}

  final Space space;
  final Topology topology;
  final int self;
  private final Bdd bdd;
  private final List<Prefix> routes = new ArrayList<>();
  private final List<Cidr> own = new ArrayList<>();
  private final List<Cidr> broadcasts = new ArrayList<>();
  // By the identity of a vector, which is never changed.
  private final IdentityHashMap<int[], int[]> exits = new IdentityHashMap<>();
  private final IdentityHashMap<int[], Integer> owned = new IdentityHashMap<>();
  private final IdentityHashMap<int[], List<Integer>> subnets = new IdentityHashMap<>();
  private final int sendable;
  private final int opening;
  private final int tracked;

  public Wiring(Topology topology, boolean v6) {
    this.space = new Space(v6);
    this.bdd = space.bdd();
    this.topology = topology;
    this.self = topology.interfaces().size();
    for (int i = 0; i < self; i++) {
      for (Cidr cidr : ofFamily(topology.interfaces().get(i).addresses())) {
        own.add(new Cidr(cidr.address(), cidr.address().bits()));
        if (!cidr.address().isLinkLocal() && cidr.prefixLength() < cidr.address().bits()) {
          routes.add(new Prefix(cidr, i));
        }
        if (!v6 && cidr.prefixLength() < 31) {
          long last = cidr.address().low() | 0xffff_ffffL >>> cidr.prefixLength();
          broadcasts.add(new Cidr(new Ip(false, 0, last), 32));
        }
      }
    }
    for (Route route : topology.routes()) {
      if (route.to().v6() == v6 && route.table() == Route.MAIN_TABLE) {
        routes.add(
            new Prefix(route.to(), topology.interfaces().indexOf(topology.interfaceOf(route))));
      }
    }
    routes.sort(Comparator.comparingInt(prefix -> -prefix.to.prefixLength()));
    int validIcmp = bdd.choose(icmp(), requests(), TRUE);

    int tcp = space.is(Field.PROTOCOL, Protocols.TCP);
    opening = bdd.choose(tcp, space.is(Field.TCP_FLAGS, 2), validIcmp);
    // Conntrack ignores PSH, ECE and CWR, and picks up a flow at a SYN or a bare ACK.
    int[] flags = space.vector(Field.TCP_FLAGS);
    int pickedUp = bdd.choose(flags[6], bdd.not(flags[3]), flags[3]);
    tracked = bdd.choose(tcp, bdd.minus(pickedUp, bdd.or(flags[5], flags[7])), validIcmp);
    sendable = findSendable();
  }

  public Space space() {
    return space;
  }

  public Topology topology() {
    return topology;
  }

  public int self() {
    return self;
  }

  /** An interface's name, or "firewall". */
  public String name(int number) {
    return number == self ? Topology.FIREWALL : topology.interfaces().get(number).name();
  }

  /** The host that sends into an interface, if there is one. */
  public @Nullable Host host(int number) {
    List<Host> hosts = number == self ? List.of() : topology.hostsOn(name(number));
    return hosts.isEmpty() ? null : hosts.getFirst();
  }

  /** The firewall's first address on an interface. */
  public @Nullable Ip address(int number) {
    return number == self ? loopback() : first(topology.interfaces().get(number).addresses());
  }

  public @Nullable Ip hostAddress(int number) {
    Host host = host(number);
    return host == null ? null : first(host.addresses());
  }

  /** The packets that a lab can send, and that no kernel discards before it routes them. */
  public int sendable() {
    return sendable;
  }

  /** The packets with which programs start flows. */
  public int opening() {
    return opening;
  }

  /** The ICMP types that start a flow. */
  public int requests() {
    return space.v6()
        ? space.is(Field.ICMP_TYPE, 128, 139)
        : space.is(Field.ICMP_TYPE, 8, 13, 15, 17);
  }

  /** The ICMP types that conntrack leaves alone: those of neighbour and multicast discovery. */
  public int neverTracked() {
    return space.v6()
        ? space.is(Field.ICMP_TYPE, 130, 131, 132, 133, 134, 135, 136, 143, 151, 152, 153)
        : FALSE;
  }

  public int icmp() {
    return space.is(Field.PROTOCOL, space.v6() ? Protocols.ICMPV6 : Protocols.ICMP);
  }

  public int ported() {
    return space.is(
        Field.PROTOCOL,
        Protocols.TCP,
        Protocols.UDP,
        Protocols.SCTP,
        Protocols.UDP_LITE,
        Protocols.DCCP);
  }

  /** For each way out, the packets whose address is routed there. */
  public int[] exits(int[] address) {
    return exits.computeIfAbsent(address, this::route);
  }

  /** For each subnet of the firewall's, the packets whose address lies in it. */
  public List<Integer> subnets(int[] address) {
    return subnets.computeIfAbsent(
        address,
        _ ->
            topology.interfaces().stream()
                .flatMap(link -> ofFamily(link.addresses()).stream())
                .filter(
                    subnet ->
                        !subnet.address().isLinkLocal()
                            && subnet.prefixLength() < subnet.address().bits())
                .map(subnet -> space.within(address, subnet))
                .toList());
  }

  /** The packets for which conntrack makes an entry, when it has none. */
  int tracked() {
    return tracked;
  }

  /** The packets in which the address is one of the firewall's. */
  public int owns(int[] address) {
    return owned.computeIfAbsent(address, _ -> bdd.or(anyOf(address, own), loopbacks(address)));
  }

  /** The packets that one receiver can answer through the firewall. */
  int answerable() {
    int[] destination = space.vector(Field.DESTINATION);
    return bdd.not(
        bdd.any(
            List.of(
                broadcast(destination),
                multicast(destination),
                linkLocal(space.vector(Field.SOURCE)))));
  }

  int broadcast(int[] address) {
    return bdd.or(anyOf(address, broadcasts), anyOf(address, "255.255.255.255/32"));
  }

  int multicast(int[] address) {
    return anyOf(address, "224.0.0.0/4", "ff00::/8");
  }

  /** The senders on the interfaces that pass a test. */
  int senders(Predicate<Interface> test) {
    return space.is(
        Field.SENDER,
        IntStream.range(0, self)
            .filter(i -> test.test(topology.interfaces().get(i)))
            .asLongStream()
            .toArray());
  }

  boolean forwards() {
    String setting = self > 1 ? "1" : "0";
    Set<String> paths =
        space.v6()
            ? Set.of("ipv6/conf/all/forwarding")
            : Set.of("ipv4/ip_forward", "ipv4/conf/all/forwarding");
    for (Map.Entry<String, String> entry : topology.sysctl().entrySet()) {
      setting = paths.contains(Topology.sysctlPath(entry.getKey())) ? entry.getValue() : setting;
    }
    return !setting.equals("0");
  }

  private int[] route(int[] address) {
    int[] ways = new int[self + 1];
    int groups = anyOf(address, "224.0.0.1/32", "ff02::1/128");
    ways[self] = bdd.or(owns(address), bdd.or(broadcast(address), groups));
    int routed = ways[self];
    for (Prefix route : routes) {
      int matching = space.within(address, route.to);
      ways[route.exit] = bdd.or(ways[route.exit], bdd.minus(matching, routed));
      routed = bdd.or(routed, matching);
    }
    return ways;
  }

  private int findSendable() {
    int[] source = space.vector(Field.SOURCE);
    int[] destination = space.vector(Field.DESTINATION);
    int loopback = bdd.minus(loopbacks(destination), anyOf(destination, "127.255.255.255/32"));
    int local = bdd.minus(exits(destination)[self], loopbacks(destination));
    int remote = bdd.minus(bdd.minus(unicast(destination), local), linkLocal(destination));
    int forwardable = bdd.minus(space.between(space.vector(Field.TTL), 2, 255), linkLocal(source));
    int foreign = bdd.minus(unicast(source), bdd.or(owns(source), broadcast(source)));
    int fromHosts = bdd.and(foreign, bdd.or(local, bdd.and(remote, forwardable)));
    int all = FALSE;
    for (int i = 0; i < self; i++) {
      if (address(i) != null && host(i) != null) {
        // Hosts on one switch reach each other past the firewall.
        int neighbours = FALSE;
        for (Host other : topology.hostsOn(name(i)).stream().skip(1).toList()) {
          for (Cidr cidr : ofFamily(other.addresses())) {
            neighbours = bdd.or(neighbours, space.equalTo(destination, cidr.address()));
          }
        }
        all = bdd.or(all, bdd.and(space.is(Field.SENDER, i), bdd.minus(fromHosts, neighbours)));
      }
    }
    int fromSelf = bdd.and(loopback, space.equalTo(source, loopback()));
    for (int i = 0; i < self; i++) {
      Ip address = address(i);
      if (address != null) {
        int routed = bdd.and(remote, exits(destination)[i]);
        fromSelf = bdd.or(fromSelf, bdd.and(routed, space.equalTo(source, address)));
      }
    }
    all = bdd.or(all, bdd.and(space.is(Field.SENDER, self), own.isEmpty() ? FALSE : fromSelf));
    // Extension headers need a body, and each family has only its own ICMP.
    int unforgeable =
        space.v6()
            ? space.is(Field.PROTOCOL, 0, 1, 43, 44, 51, 59, 60, 255)
            : space.is(Field.PROTOCOL, 0, 58, 255);
    int invalid = bdd.or(space.is(Field.TTL, 0), space.vector(Field.SOURCE_MAC)[7]);
    invalid = bdd.or(invalid, bdd.or(space.vector(Field.USER)[0], space.vector(Field.GROUP)[0]));
    invalid =
        bdd.or(
            invalid, bdd.or(space.is(Field.SOURCE_PORT, 0), space.is(Field.DESTINATION_PORT, 0)));
    return bdd.minus(all, bdd.or(unforgeable, invalid));
  }

  private int unicast(int[] address) {
    return bdd.not(anyOf(address, NO_UNICAST.toArray(String[]::new)));
  }

  private int loopbacks(int[] address) {
    return anyOf(address, "127.0.0.0/8", "::1/128");
  }

  private int linkLocal(int[] address) {
    return anyOf(address, "fe80::/10");
  }

  private int anyOf(int[] address, String... prefixes) {
    return anyOf(address, ofFamily(Arrays.stream(prefixes).map(Cidr::parse).toList()));
  }

  private int anyOf(int[] address, List<Cidr> prefixes) {
    return bdd.any(prefixes.stream().map(prefix -> space.within(address, prefix)).toList());
  }

  private Ip loopback() {
    return new Ip(space.v6(), 0, space.v6() ? 1 : 0x7f00_0001);
  }

  private @Nullable Ip first(List<Cidr> addresses) {
    for (Cidr cidr : addresses) {
      if (cidr.v6() == space.v6() && !cidr.address().isLinkLocal()) {
        return cidr.address();
      }
    }
    return null;
  }

  private List<Cidr> ofFamily(List<Cidr> all) {
    return all.stream().filter(cidr -> cidr.v6() == space.v6()).toList();
  }
}
