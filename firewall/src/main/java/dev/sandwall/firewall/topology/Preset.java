package dev.sandwall.firewall.topology;

import static dev.sandwall.firewall.SandwallException.badInput;

import dev.sandwall.firewall.Spelling;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The two ready-made topologies, with the addresses and "network" keys of NSE. */
public enum Preset {
  SIMPLE,
  GATEWAY;

  /** One cable. Each end's keys are its name with "_v4" or "_v6". */
  private record Link(String interfaceName, End firewall, String host, String device, End far) {}

  private record End(String key, String v4, String v6) {
    List<Cidr> addresses(Map<String, Cidr> network) {
      return List.of(address(network, "_v4", v4), address(network, "_v6", v6));
    }

    private Cidr address(Map<String, Cidr> network, String suffix, String standard) {
      Cidr given = network.get(key + suffix);
      if (given != null && given.v6() != suffix.equals("_v6")) {
        throw badInput(
            key + suffix + " cannot be the " + given.address().family() + " address " + given);
      }
      return given != null ? given : new Cidr(Ip.parse(standard), suffix.equals("_v6") ? 64 : 24);
    }
  }

  public Topology topology() {
    return topology(Map.of());
  }

  /** The topology with some of its addresses replaced. */
  public Topology topology(Map<String, Cidr> network) {
    for (String key : network.keySet()) {
      if (!networkKeys().contains(key)) {
        throw badInput("unknown key \"" + key + "\"", Spelling.suggest(key, networkKeys()));
      }
    }
    var interfaces = new ArrayList<Interface>();
    var hosts = new ArrayList<Host>();
    for (Link link : links()) {
      List<Cidr> near = link.firewall.addresses(network);
      List<Cidr> far = link.far.addresses(network);
      for (int family = 0; family < 2; family++) {
        checkLink(near.get(family), far.get(family), interfaces);
      }
      interfaces.add(
          new Interface(link.interfaceName, near, Interface.DEFAULT_MTU, null, 0, false));
      hosts.add(new Host(link.host, link.interfaceName, far, link.device, null));
    }
    return new Topology(Topology.Kind.PRESET, interfaces, hosts, List.of(), Map.of());
  }

  public List<String> networkKeys() {
    var keys = new ArrayList<String>();
    for (Link link : links()) {
      for (End end : List.of(link.far, link.firewall)) {
        keys.add(end.key + "_v4");
        keys.add(end.key + "_v6");
      }
    }
    return keys;
  }

  private List<Link> links() {
    return switch (this) {
      case SIMPLE ->
          List.of(
              new Link(
                  "veth-nse",
                  new End("peer", "10.0.0.2", "fd00::2"),
                  "client",
                  "veth-host",
                  new End("host", "10.0.0.1", "fd00::1")));
      case GATEWAY ->
          List.of(
              new Link(
                  "vrh-0",
                  new End("router_host", "10.0.1.2", "fd00:1::2"),
                  "client",
                  "vhr-0",
                  new End("host", "10.0.1.1", "fd00:1::1")),
              new Link(
                  "vrs-0",
                  new End("router_server", "10.0.2.1", "fd00:2::1"),
                  "server",
                  "vsr-0",
                  new End("server", "10.0.2.2", "fd00:2::2")));
    };
  }

  private static void checkLink(Cidr near, Cidr far, List<Interface> earlier) {
    if (!near.contains(far.address()) || !far.contains(near.address())) {
      throw badInput(
          far + " and " + near + " are the ends of one link, so they must share a subnet");
    }
    for (Interface other : earlier) {
      if (other.addresses().stream().anyMatch(near::overlaps)) {
        throw badInput("the client's and the server's subnets overlap at " + near);
      }
    }
  }
}
