package dev.sandwall.firewall.network;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.netlink.Links;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A topology, made real. What costs time is put off until a step needs it, which no step can tell:
 * IPv6 is off until then, and hosts sleep, with no address, for as long as only forged frames pass.
 */
public final class Network implements AutoCloseable {
  /** How the machines find each other's MAC addresses. */
  public enum Neighbours {
    /** They are told, so that no packet but the test's own meets the rules. */
    PINNED,
    /** They ask, by ARP and neighbour discovery, which the rules can break. */
    DISCOVERED
  }

  private final Topology topology;
  private final Cabling cabling;
  private final Node firewall;
  private final Wire loopback;
  private final List<String> routeInterfaces;
  private boolean ipv6;
  private boolean awake;

  /** Null when an address or link has changed since it was last set. */
  private @Nullable Neighbours neighbours;

  public Network(Topology topology) {
    this.topology = topology;
    routeInterfaces =
        topology.routes().stream().map(route -> topology.interfaceOf(route).name()).toList();
    cabling = new Cabling();
    firewall = cabling.firewall;
    loopback = new Wire(firewall.namespace(), Links.LOOPBACK_INDEX, null);
    try {
      cabling.lay(topology);
      configureFirewall();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public Topology topology() {
    return topology;
  }

  public Node firewall() {
    return firewall;
  }

  public List<Segment> segments() {
    return cabling.segments;
  }

  public Segment segment(String interfaceName) {
    return segments().get(topology.interfaces().indexOf(topology.interfaceNamed(interfaceName)));
  }

  /** The firewall and every host. */
  public List<Node> nodes() {
    var nodes = new ArrayList<>(List.of(firewall));
    segments().forEach(segment -> segment.members().forEach(member -> nodes.add(member.node())));
    return nodes;
  }

  public Node node(String name) {
    Host host = topology.hostNamed(name);
    return host == null ? firewall : member(host).node();
  }

  public Segment.Member member(Host host) {
    return segment(host.interfaceName())
        .members()
        .get(topology.hostsOn(host.interfaceName()).indexOf(host));
  }

  /** The name of one of the firewall's interfaces. */
  public String interfaceName(int index) {
    for (Port port : firewall.ports) {
      if (port.index() == index) {
        return port.name();
      }
    }
    return index == Links.LOOPBACK_INDEX ? "lo" : "interface " + index;
  }

  /** A wire that reaches the firewall's ingress hook whichever links are down. */
  public Wire anyWire() {
    for (Segment segment : segments()) {
      if (segment.up) {
        return segment.wire();
      }
    }
    return loopback;
  }

  /** Moves on what waits at the ends of tunnels. */
  public void carryTunnels() {
    cabling.tunnels.carry();
  }

  public boolean isAwake() {
    return awake;
  }

  public void enableIpv6() {
    if (ipv6) {
      return;
    }
    ipv6 = true;
    if (forwards()) {
      firewall.namespace().writeSysctl("ipv6/conf/all/forwarding", "1");
    }
    for (Segment segment : segments()) {
      firewall.enableIpv6(segment.port());
      if (segment.up) {
        configure(segment, true);
      }
      if (awake) {
        configureHosts(segment, true);
      }
    }
  }

  /** Gives the hosts their addresses and routes. */
  public void wake() {
    if (awake) {
      return;
    }
    awake = true;
    for (Segment segment : segments()) {
      for (Segment.Member member : segment.members()) {
        member.node().links.setUp(Links.LOOPBACK_INDEX, true);
        unlimitIcmp(member.node());
      }
      configureHosts(segment, false);
      if (ipv6) {
        configureHosts(segment, true);
      }
    }
  }

  /** Whether the hosts' stacks are kept from answering. Sleeping hosts never answer. */
  public void muteHosts(boolean on) {
    if (awake) {
      segments().forEach(segment -> segment.members().forEach(member -> member.node().mute(on)));
    }
  }

  /** Sets how neighbours are found, unless that is so already. */
  public void use(Neighbours wanted) {
    if (wanted != neighbours) {
      forgetNeighbours(wanted);
    }
  }

  /** Empties every neighbour table, with the packets that wait in it. */
  public void forgetNeighbours(Neighbours wanted) {
    for (Segment segment : segments()) {
      if (segment.up) {
        reset(
            firewall,
            segment.port(),
            segment.members().stream().map(Segment.Member::port).toList(),
            wanted);
      }
      for (Segment.Member member : awake ? segment.members() : List.<Segment.Member>of()) {
        reset(member.node(), member.port(), List.of(segment.port()), wanted);
      }
    }
    neighbours = wanted;
  }

  /** Takes one of the firewall's links down, or up again with its addresses and routes. */
  public void setLink(String interfaceName, boolean up) {
    Segment segment = segment(interfaceName);
    if (segment.up == up) {
      return;
    }
    segment.up = up;
    segment.wire().close();
    // A veth end loses its carrier by itself. A tunnel's far end must be told.
    if (segment.isTunnel()) {
      segment.farNode.links.setUp(segment.farIndex, up);
    }
    firewall.links.setUp(segment.port().index(), up);
    if (up) {
      segment.farNode.awaitRunning(segment.farIndex, segment.isTunnel());
      for (boolean v6 : ipv6 ? List.of(false, true) : List.of(false)) {
        configure(segment, v6);
        if (awake) {
          configureHosts(segment, v6);
        }
      }
    }
  }

  @Override
  public void close() {
    loopback.close();
    cabling.close();
  }

  private boolean forwards() {
    return topology.interfaces().size() > 1;
  }

  private void configureFirewall() {
    if (forwards()) {
      firewall.namespace().writeSysctl("ipv4/conf/all/forwarding", "1");
    }
    unlimitIcmp(firewall);
    segments().forEach(segment -> configure(segment, false));
    for (Map.Entry<String, String> setting : topology.sysctl().entrySet()) {
      String path = Topology.sysctlPath(setting.getKey());
      if (path.startsWith("ipv6/")) {
        enableIpv6();
      }
      try {
        firewall.namespace().writeSysctl(path, setting.getValue());
      } catch (SyscallException e) {
        throw SandwallException.badInput(
            "cannot set %s to \"%s\": %s"
                .formatted(setting.getKey(), setting.getValue(), Errno.describe(e.errno())),
            "a lab has only the settings that the kernel keeps for each network namespace");
      }
    }
  }

  // Otherwise whether a reject is answered would depend on how soon it follows the last.
  private static void unlimitIcmp(Node node) {
    node.namespace().writeSysctl("ipv4/icmp_ratemask", "0");
    KernelDefaults.writeIfPresent(node.namespace(), "ipv6/icmp/ratemask", "");
  }

  private void configure(Segment segment, boolean v6) {
    neighbours = null;
    Port port = segment.port();
    if (!v6) {
      firewall.addIpv4(port);
    } else if (!firewall.addIpv6(port)) {
      return;
    }
    List<Route> routes = topology.routes();
    for (int i = 0; i < routes.size(); i++) {
      Route route = routes.get(i);
      if (route.to().v6() == v6 && routeInterfaces.get(i).equals(port.name())) {
        addRoute(firewall, port, route.to(), route.via(), route.table(), i + 1);
      }
    }
  }

  private void configureHosts(Segment segment, boolean v6) {
    neighbours = null;
    for (Segment.Member member : segment.members()) {
      Node node = member.node();
      Port port = member.port();
      if (v6) {
        node.enableIpv6(port);
      }
      // A link that is down gets this when it comes up.
      if (!segment.up && segment.farNode == node) {
        continue;
      }
      node.awaitRunning(port);
      if (!v6) {
        node.addIpv4(port);
      } else if (!node.addIpv6(port)) {
        continue;
      }
      Ip gateway = gatewayOf(port, segment.port(), v6);
      if (gateway != null || segment.isTunnel()) {
        addRoute(
            node, port, Cidr.all(v6), segment.isTunnel() ? null : gateway, Route.MAIN_TABLE, 1);
      }
    }
  }

  private static @Nullable Ip gatewayOf(Port host, Port firewallPort, boolean v6) {
    return firewallPort.addresses(v6).stream()
        .map(Cidr::address)
        .filter(address -> host.addresses(v6).stream().anyMatch(own -> own.contains(address)))
        .findFirst()
        .orElse(null);
  }

  private static void addRoute(
      Node node, Port port, Cidr to, @Nullable Ip via, int table, int metric) {
    byte[] gateway = via == null ? null : via.bytes();
    node.routing.addRoute(
        to.network().bytes(), to.prefixLength(), gateway, port.index(), table, metric);
  }

  private void reset(Node node, Port port, List<Port> others, Neighbours wanted) {
    // Each change of the flag empties the table. With it off, nothing is ever asked for.
    node.setDiscovery(port, wanted == Neighbours.PINNED);
    node.setDiscovery(port, wanted == Neighbours.DISCOVERED);
    if (wanted == Neighbours.PINNED) {
      for (Port other : others) {
        node.pin(port, other, false);
        if (ipv6 && node.hasIpv6(port)) {
          node.pin(port, other, true);
        }
      }
    }
  }
}
