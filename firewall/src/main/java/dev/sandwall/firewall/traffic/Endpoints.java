package dev.sandwall.firewall.traffic;

import static dev.sandwall.firewall.SandwallException.badInput;
import static dev.sandwall.firewall.topology.Topology.FIREWALL;

import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who sends, from which address to which, with every default filled in.
 *
 * @param host null for the firewall
 */
public record Endpoints(@Nullable Host host, int protocol, Ip source, Ip destination) {

  public static Endpoints resolve(
      Topology topology,
      @Nullable String from,
      int protocol,
      @Nullable Ip source,
      @Nullable Ip destination) {
    if (source != null && destination != null && source.v6() != destination.v6()) {
      throw badInput(
          "src_ip " + source + " and dst_ip " + destination + " are of different families");
    }
    Ip given = source != null ? source : destination;
    boolean v6 = given != null ? given.v6() : protocol == Protocols.ICMPV6;
    if (protocol == Protocols.ICMPV6 && !v6) {
      throw badInput("icmpv6 needs IPv6 addresses, and " + given + " is IPv4", "use icmp");
    }
    Host host = topology.hostNamed(from != null ? from : defaultSender(topology, source));
    // A topology with IPv6 alone needs no address to say so.
    v6 |= given == null && own(topology, host).stream().allMatch(Cidr::v6);
    Ip to = destination != null ? destination : defaultDestination(topology, host, v6);
    return new Endpoints(
        host,
        protocol == Protocols.ICMP && v6 ? Protocols.ICMPV6 : protocol,
        source != null ? source : defaultSource(topology, host, to),
        to);
  }

  public String sender() {
    return host == null ? FIREWALL : host.name();
  }

  /** The host on the sender's own switch that has the destination, which needs no firewall. */
  public @Nullable Host neighbour(Topology topology) {
    if (host == null || host.addresses().stream().noneMatch(own -> own.contains(destination))) {
      return null;
    }
    return topology.hostsOn(host.interfaceName()).stream()
        .filter(other -> other.owns(destination))
        .findFirst()
        .orElse(null);
  }

  /** The owner of the source address, else the first host. */
  public static String defaultSender(Topology topology, @Nullable Ip source) {
    if (topology.kind() == Topology.Kind.OWN && topology.hosts().size() > 1) {
      throw badInput(
          "\"from\" is needed, because the topology has several hosts",
          "add from: " + topology.hosts().getFirst().name() + ", or another host, or " + FIREWALL);
    }
    String owner = source == null ? null : topology.ownerOf(source);
    if (owner != null) {
      return owner;
    }
    return topology.hosts().isEmpty() ? FIREWALL : topology.hosts().getFirst().name();
  }

  private static Ip defaultDestination(Topology topology, @Nullable Host sender, boolean v6) {
    var candidates = new ArrayList<Cidr>();
    if (sender == null || topology.kind() != Topology.Kind.OWN) {
      topology.hosts().stream()
          .filter(host -> !host.equals(sender))
          .forEach(host -> candidates.addAll(host.addresses()));
    }
    if (sender != null) {
      candidates.addAll(topology.interfaceNamed(sender.interfaceName()).addresses());
    }
    return first(candidates, v6, "dst_ip");
  }

  private static Ip defaultSource(Topology topology, @Nullable Host sender, Ip destination) {
    var candidates = new ArrayList<Cidr>();
    List<Cidr> own = own(topology, sender);
    own.stream().filter(cidr -> cidr.address().equals(destination)).forEach(candidates::add);
    own.stream().filter(cidr -> cidr.contains(destination)).forEach(candidates::add);
    Route best = null;
    for (Route route : sender == null ? topology.routes() : List.<Route>of()) {
      if (route.table() == Route.MAIN_TABLE
          && route.to().contains(destination)
          && (best == null || route.to().prefixLength() > best.to().prefixLength())) {
        best = route;
      }
    }
    if (best != null) {
      candidates.addAll(topology.interfaceOf(best).addresses());
    }
    candidates.addAll(own);
    return first(candidates, destination.v6(), "src_ip");
  }

  private static List<Cidr> own(Topology topology, @Nullable Host host) {
    if (host != null) {
      return host.addresses();
    }
    var all = new ArrayList<Cidr>();
    for (Interface own : topology.interfaces()) {
      all.addAll(own.addresses());
    }
    return all;
  }

  private static Ip first(List<Cidr> candidates, boolean v6, String key) {
    for (Cidr cidr : candidates) {
      if (cidr.v6() == v6) {
        return cidr.address();
      }
    }
    throw badInput(
        "the topology has no " + (v6 ? "IPv6" : "IPv4") + " address to use as " + key,
        "give " + key + ", or add such an address");
  }
}
