package dev.sandwall.firewall.topology;

import static dev.sandwall.firewall.SandwallException.badInput;

import dev.sandwall.firewall.Spelling;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A firewall and the hosts around it.
 *
 * @param sysctl the firewall's settings below "net.", applied in order
 */
public record Topology(
    Kind kind,
    List<Interface> interfaces,
    List<Host> hosts,
    List<Route> routes,
    Map<String, String> sysctl) {

  /** The name of the host that holds the rules. */
  public static final String FIREWALL = "firewall";

  public static final int MOST_INTERFACES = 200;
  public static final int MOST_HOSTS = 200;
  public static final int MOST_ROUTES = 10_000;

  /** Where a topology came from, which decides the defaults of its steps. */
  public enum Kind {
    /** "simple", because none was asked for. Rules may then name no interface that it lacks. */
    IMPLIED,
    PRESET,
    OWN
  }

  public Topology {
    interfaces = List.copyOf(interfaces);
    hosts = List.copyOf(hosts);
    routes = List.copyOf(routes);
    sysctl = Collections.unmodifiableMap(new LinkedHashMap<>(sysctl));
    if (interfaces.isEmpty() || interfaces.size() > MOST_INTERFACES || hosts.size() > MOST_HOSTS) {
      throw badInput(
          "a topology has 1 to %d interfaces and at most %d hosts"
              .formatted(MOST_INTERFACES, MOST_HOSTS));
    }
    if (routes.size() > MOST_ROUTES) {
      throw badInput(
          "a topology has at most " + MOST_ROUTES + " routes",
          "keep those that the rules tell apart");
    }
    checkNames(interfaces, hosts);
    checkAddresses(interfaces, hosts);
    for (Route route : routes) {
      interfaceOf(route, interfaces);
    }
    sysctl.keySet().forEach(Topology::sysctlPath);
  }

  /** The firewall, on veth-nse, and one host, "client". */
  public static Topology simple() {
    return Preset.SIMPLE.topology();
  }

  /** The firewall between "client", on vrh-0, and "server", on vrs-0. */
  public static Topology gateway() {
    return Preset.GATEWAY.topology();
  }

  /** Starts a topology of one's own. */
  public static Topology of(Interface... interfaces) {
    return new Topology(Kind.OWN, List.of(interfaces), List.of(), List.of(), Map.of());
  }

  public Topology with(Host host) {
    return new Topology(kind, interfaces, append(hosts, host), routes, sysctl);
  }

  public Topology with(Route route) {
    return new Topology(kind, interfaces, hosts, append(routes, route), sysctl);
  }

  public Topology withSysctl(String name, String value) {
    var more = new LinkedHashMap<>(sysctl);
    more.put(name, value);
    return new Topology(kind, interfaces, hosts, routes, more);
  }

  public Topology as(Kind newKind) {
    return new Topology(newKind, interfaces, hosts, routes, sysctl);
  }

  public Interface interfaceNamed(String name) {
    return find(name, interfaces);
  }

  public Interface interfaceOf(Route route) {
    return interfaceOf(route, interfaces);
  }

  /** The host of that name, or null for the firewall. */
  public @Nullable Host hostNamed(String name) {
    for (Host host : hosts) {
      if (host.name().equals(name)) {
        return host;
      }
    }
    if (name.equals(FIREWALL)) {
      return null;
    }
    List<String> names = append(hosts.stream().map(Host::name).toList(), FIREWALL);
    throw badInput("the topology has no host \"" + name + "\"", Spelling.suggest(name, names));
  }

  public List<Host> hostsOn(String interfaceName) {
    return hosts.stream().filter(host -> host.interfaceName().equals(interfaceName)).toList();
  }

  /** The name of the host, or the firewall, that has this address. */
  public @Nullable String ownerOf(Ip address) {
    for (Host host : hosts) {
      if (host.owns(address)) {
        return host.name();
      }
    }
    for (Interface own : interfaces) {
      if (own.addresses().stream().anyMatch(cidr -> cidr.address().equals(address))) {
        return FIREWALL;
      }
    }
    return null;
  }

  /** A sysctl's path below /proc/sys/net. An interface's name may itself hold dots. */
  public static String sysctlPath(String name) {
    if (!name.matches("net[./][\\w./@+-]+") || name.contains("..")) {
      throw badInput(
          "\"" + name + "\" is not a network sysctl", "only names below \"net.\" belong to a lab");
    }
    if (name.contains("/")) {
      return name.startsWith("net/") ? name.substring(4) : swapSeparators(name.substring(4));
    }
    String[] parts = name.substring(4).split("\\.", 3);
    if (parts.length == 3 && Set.of("conf", "neigh").contains(parts[1])) {
      return parts[0] + "/" + parts[1] + "/" + parts[2].replaceFirst("\\.(?=[^.]*$)", "/");
    }
    return name.substring(4).replace('.', '/');
  }

  // sysctl(8) writes the interface eth0.5 as "net.ipv4.conf.eth0/5.rp_filter".
  private static String swapSeparators(String name) {
    return name.replace('.', ' ').replace('/', '.').replace(' ', '/');
  }

  private static void checkNames(List<Interface> interfaces, List<Host> hosts) {
    var interfaceNames = new HashSet<String>();
    for (Interface own : interfaces) {
      if (!interfaceNames.add(own.name())) {
        throw badInput("two interfaces are named \"" + own.name() + "\"");
      }
    }
    var hostNames = new HashSet<>(Set.of(FIREWALL));
    var usedTunnels = new HashSet<String>();
    for (Host host : hosts) {
      if (!hostNames.add(host.name())) {
        throw badInput("the host name \"" + host.name() + "\" is taken");
      }
      if (find(host.interfaceName(), interfaces).tunnel()
          && !usedTunnels.add(host.interfaceName())) {
        throw badInput(
            "the tunnel " + host.interfaceName() + " has more than one host",
            "give one host all of the peers' addresses");
      }
    }
  }

  private static void checkAddresses(List<Interface> interfaces, List<Host> hosts) {
    for (Interface own : interfaces) {
      var onLink = new ArrayList<>(own.addresses());
      hosts.stream()
          .filter(host -> host.interfaceName().equals(own.name()))
          .forEach(host -> onLink.addAll(host.addresses()));
      var seen = new HashSet<Ip>();
      for (Cidr cidr : onLink) {
        Ip address = cidr.address();
        if (address.isMulticast() || address.equals(Ip.any(address.v6()))) {
          throw badInput(address + " cannot be a machine's address");
        }
        if (!seen.add(address)) {
          throw badInput(address + " is given twice on " + own.name());
        }
      }
    }
  }

  private static Interface interfaceOf(Route route, List<Interface> interfaces) {
    Ip via = route.via();
    String device = route.device();
    for (Interface own : device == null ? interfaces : List.of(find(device, interfaces))) {
      if (via == null
          || (device != null && via.isLinkLocal())
          || own.addresses().stream().anyMatch(subnet -> subnet.contains(via))) {
        return own;
      }
    }
    throw badInput(
        "the gateway " + via + " is in no subnet of " + (device == null ? "an interface" : device));
  }

  private static Interface find(String name, List<Interface> interfaces) {
    for (Interface own : interfaces) {
      if (own.name().equals(name)) {
        return own;
      }
    }
    throw badInput(
        "the topology has no interface \"" + name + "\"",
        Spelling.suggest(name, interfaces.stream().map(Interface::name).toList()));
  }

  private static <T> List<T> append(List<T> list, T element) {
    var longer = new ArrayList<>(list);
    longer.add(element);
    return longer;
  }
}
