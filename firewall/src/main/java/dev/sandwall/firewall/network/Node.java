package dev.sandwall.firewall.network;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.linux.NetNamespace;
import dev.sandwall.linux.netlink.Links;
import dev.sandwall.linux.netlink.NetlinkSocket;
import dev.sandwall.linux.netlink.Routing;
import dev.sandwall.linux.nft.Nft;
import dev.sandwall.linux.nft.NftBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One machine of a lab: a network namespace and the sockets that configure it. */
public final class Node implements AutoCloseable {
  /** For work that the kernel hands to a thread of its own, and normally does in microseconds. */
  private static final Duration KERNEL_WORK = Duration.ofSeconds(30);

  private static final String MUTE_TABLE = "sandwall-mute";

  private final String name;
  private final NetNamespace namespace;
  private final NetlinkSocket routeSocket;
  private @Nullable NetlinkSocket netfilterSocket;
  private boolean hasMuteTable;
  private boolean muted;
  final Links links;
  final Routing routing;
  final List<Port> ports = new ArrayList<>();

  Node(String name) {
    this.name = name;
    namespace = NetNamespace.create();
    try {
      KernelDefaults.restore(namespace);
      routeSocket = namespace.call(() -> new NetlinkSocket(NetlinkSocket.NETLINK_ROUTE));
    } catch (RuntimeException e) {
      namespace.close();
      throw e;
    }
    links = new Links(routeSocket);
    routing = new Routing(routeSocket);
  }

  public String name() {
    return name;
  }

  public NetNamespace namespace() {
    return namespace;
  }

  public Routing routing() {
    return routing;
  }

  public NetlinkSocket netfilterSocket() {
    if (netfilterSocket == null) {
      netfilterSocket = namespace.call(() -> new NetlinkSocket(NetlinkSocket.NETLINK_NETFILTER));
    }
    return netfilterSocket;
  }

  /** The interface on which a socket means a link-local or multicast address; otherwise 0. */
  public int scopeOf(Ip address) {
    return address.isLinkLocal() || address.isMulticast() ? ports.getFirst().index() : 0;
  }

  void awaitRunning(Port port) {
    awaitRunning(port.index(), port.link().tunnel());
  }

  void awaitRunning(int index, boolean tunnel) {
    if (!tunnel && !links.awaitRunning(index, KERNEL_WORK)) {
      throw stalled("a link did not come up");
    }
  }

  void addIpv4(Port port) {
    for (Cidr cidr : port.addresses(false)) {
      routing.addAddress(port.index(), cidr.address().bytes(), cidr.prefixLength());
    }
  }

  /** Turns IPv6 on without what it would send unasked: address checks and router solicitations. */
  void enableIpv6(Port port) {
    if (port.carriesIpv6()) {
      String directory = "ipv6/conf/" + port.name() + "/";
      namespace.writeSysctl(directory + "addr_gen_mode", "1");
      namespace.writeSysctl(directory + "router_solicitations", "0");
      namespace.writeSysctl(directory + "disable_ipv6", "0");
    }
  }

  /** Returns once the addresses take packets; false if IPv6 is off on the port. */
  boolean addIpv6(Port port) {
    if (!hasIpv6(port)) {
      return false;
    }
    awaitRunning(port);
    // Only with discovery on does an address join the group in which it is asked for.
    setDiscovery(port, true);
    for (Cidr cidr : port.addresses(true)) {
      routing.addAddress(port.index(), cidr.address().bytes(), cidr.prefixLength());
    }
    for (Cidr cidr : port.addresses(true)) {
      if (!routing.awaitLocal(port.index(), cidr.address().bytes(), KERNEL_WORK)) {
        throw stalled("the address " + cidr + " did not come up");
      }
    }
    return true;
  }

  boolean hasIpv6(Port port) {
    return port.carriesIpv6()
        && namespace.readSysctl("ipv6/conf/" + port.name() + "/disable_ipv6").equals("0");
  }

  void setDiscovery(Port port, boolean on) {
    if (!port.link().tunnel()) {
      links.setDiscovery(port.index(), on);
    }
  }

  /** Tells the port where its neighbour is, so that it need not ask. */
  void pin(Port port, Port neighbour, boolean v6) {
    if (!port.link().tunnel()) {
      for (Cidr cidr : neighbour.addresses(v6)) {
        routing.addPermanentNeighbour(
            port.index(), cidr.address().bytes(), neighbour.mac().bytes());
      }
    }
  }

  /** Whether this host drops all that is delivered to it. Never used on the firewall. */
  void mute(boolean on) {
    if (on == muted) {
      return;
    }
    var batch = new NftBatch().ownedTable(Nft.NFPROTO_INET, MUTE_TABLE);
    if (!hasMuteTable) {
      batch.chain("input", Nft.NF_INET_LOCAL_IN, 0, List.of());
    }
    batch
        .policy("input", on ? Nft.NF_DROP : Nft.NF_ACCEPT)
        .commit(netfilterSocket(), "muting " + name);
    hasMuteTable = true;
    muted = on;
  }

  @Override
  public void close() {
    if (netfilterSocket != null) {
      netfilterSocket.close();
    }
    routeSocket.close();
    namespace.close();
  }

  private SandwallException stalled(String what) {
    return new SandwallException(
        Problem.Kind.SETUP, "on " + name + ", " + what, "is the machine overloaded?");
  }
}
