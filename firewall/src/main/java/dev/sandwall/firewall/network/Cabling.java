package dev.sandwall.firewall.network;

import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.linux.netlink.Links;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes a topology's namespaces and links, and owns them. Both ends of every link are ours: where
 * an interface has several hosts, or none, its far end is in a namespace that holds the switches.
 */
final class Cabling implements AutoCloseable {
  // The two ends of a veth pair must differ in index, or the kernel takes its time over a carrier.
  private static final int FIREWALL_INDEXES = 1000;
  private static final int FAR_INDEXES = 2000;
  private static final int HOST_INDEXES = 3000;
  private static final int SWITCH_PORT_INDEXES = 4000;
  private static final int SWITCH_INDEXES = 5000;

  final Node firewall = new Node(Topology.FIREWALL);
  final List<Segment> segments = new ArrayList<>();
  final Tunnels tunnels = new Tunnels();
  private final List<Node> nodes = new ArrayList<>(List.of(firewall));
  private @Nullable Node switches;

  void lay(Topology topology) {
    firewall.links.setUp(Links.LOOPBACK_INDEX, true);
    for (Interface link : topology.interfaces()) {
      segments.add(lay(link, segments.size() + 1, topology.hostsOn(link.name())));
    }
    tunnels.start();
  }

  @Override
  public void close() {
    segments.forEach(segment -> segment.wire().close());
    tunnels.close();
    nodes.forEach(Node::close);
  }

  private Segment lay(Interface link, int number, List<Host> hosts) {
    Host only = hosts.size() == 1 ? hosts.getFirst() : null;
    Node far = only != null ? addNode(only.name()) : switches();
    String farName = only != null ? only.device() : "uplink" + number;
    Mac mac = link.mac() != null ? link.mac() : mac(number, 0);
    Mac farMac = only != null ? macOf(only, number, 1) : mac(number, 0xfe);
    int index = FIREWALL_INDEXES + number;
    int farIndex = FAR_INDEXES + number;
    if (link.tunnel()) {
      index = tunnels.addEnd(firewall, link.name());
      farIndex = tunnels.addEnd(far, farName);
      firewall.links.setMtu(index, link.mtu());
      far.links.setMtu(farIndex, link.mtu());
    } else {
      firewall.links.addVeth(
          end(firewall, index, link.name(), mac), end(far, farIndex, farName, farMac), link.mtu());
    }
    if (link.devgroup() != 0) {
      firewall.links.setGroup(index, link.devgroup());
    }
    // The end that comes up second can send at once.
    far.links.setUp(farIndex, true);
    firewall.links.setUp(index, true);
    var port = new Port(index, link.name(), mac, link.addresses(), link);
    firewall.ports.add(port);
    List<Segment.Member> members =
        only != null
            ? List.of(member(only, far, farIndex, farMac, link))
            : plugIntoSwitch(hosts, link, number, farIndex);
    var wire = new Wire(far.namespace(), farIndex, link.tunnel() ? tunnels : null);
    return new Segment(port, far, farIndex, wire, members);
  }

  private List<Segment.Member> plugIntoSwitch(
      List<Host> hosts, Interface link, int number, int uplink) {
    var members = new ArrayList<Segment.Member>();
    if (hosts.isEmpty()) {
      return members;
    }
    Node room = switches();
    int bridge = SWITCH_INDEXES + number;
    room.links.addBridge(bridge, "switch" + number);
    // A bridge forwards on a port only once it has heard of the carrier.
    room.awaitRunning(uplink, false);
    room.links.setBridge(uplink, bridge);
    for (Host host : hosts) {
      Node node = addNode(host.name());
      int index = HOST_INDEXES + nodes.size();
      int switchPort = SWITCH_PORT_INDEXES + nodes.size();
      Mac mac = macOf(host, number, members.size() + 1);
      room.links.addVeth(
          end(room, switchPort, "port" + nodes.size(), mac(0xfe, nodes.size())),
          end(node, index, host.device(), mac),
          link.mtu());
      node.links.setUp(index, true);
      room.links.setUp(switchPort, true);
      room.awaitRunning(switchPort, false);
      room.links.setBridge(switchPort, bridge);
      members.add(member(host, node, index, mac, link));
    }
    return members;
  }

  private static Segment.Member member(Host host, Node node, int index, Mac mac, Interface link) {
    var port = new Port(index, host.device(), mac, host.addresses(), link);
    node.ports.add(port);
    return new Segment.Member(host, node, port);
  }

  private Node switches() {
    if (switches == null) {
      switches = addNode("the switches");
      // Where br_netfilter is loaded, a bridge would check packets and hide forged ones.
      KernelDefaults.writeIfPresent(switches.namespace(), "bridge/bridge-nf-call-iptables", "0");
      KernelDefaults.writeIfPresent(switches.namespace(), "bridge/bridge-nf-call-ip6tables", "0");
    }
    return switches;
  }

  private Node addNode(String name) {
    var node = new Node(name);
    nodes.add(node);
    return node;
  }

  private static Links.End end(Node node, int index, String name, Mac mac) {
    return new Links.End(node.namespace(), index, name, mac.bytes());
  }

  private static Mac macOf(Host host, int segment, int position) {
    return host.mac() != null ? host.mac() : mac(segment, position);
  }

  private static Mac mac(int segment, int position) {
    return new Mac(2L << 40 | (long) segment << 8 | position);
  }
}
