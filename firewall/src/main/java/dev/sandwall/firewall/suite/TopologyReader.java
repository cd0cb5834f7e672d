package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Preset;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the "topology" and "network" keys. */
public final class TopologyReader {
  static final List<String> KEYS = List.of("interfaces", "hosts", "routes", "sysctl");
  static final List<String> INTERFACE_KEYS = List.of("addresses", "mtu", "mac", "devgroup", "type");
  static final List<String> HOST_KEYS = List.of("interface", "addresses", "mac");
  static final List<String> ROUTE_KEYS = List.of("to", "via", "dev", "table");

  private TopologyReader() {}

  /** A preset's name or a topology of one's own; with neither value, the implied one. */
  public static Topology read(@Nullable Value topology, @Nullable Value network) {
    if (topology != null && topology.isMapping()) {
      if (network != null) {
        throw network.error(
            "\"network\" sets the addresses of simple and gateway alone",
            "give them in the topology");
      }
      return own(topology);
    }
    Preset preset =
        topology == null
            ? Preset.SIMPLE
            : topology.choice(List.of(Preset.values()), one -> one.name().toLowerCase(Locale.ROOT));
    Topology built = network == null ? preset.topology() : withAddresses(preset, network);
    return topology == null ? built.as(Topology.Kind.IMPLIED) : built;
  }

  private static Topology withAddresses(Preset preset, Value network) {
    Map<String, Cidr> addresses = new HashMap<>();
    for (Fields.Entry entry : network.fields(preset.networkKeys()).entries()) {
      addresses.put(entry.name(), entry.value().as(Cidr::parse));
    }
    return network.here(() -> preset.topology(addresses));
  }

  private static Topology own(Value value) {
    Fields fields = value.fields(KEYS);
    Value interfaceValues = fields.require("interfaces");
    var interfaces = new ArrayList<Interface>();
    for (Fields.Entry entry : interfaceValues.fields().entries()) {
      interfaces.add(entry.key().here(() -> readInterface(entry)));
    }
    // Built up part by part, so that a complaint points at the part that causes it.
    Topology topology =
        interfaceValues.here(() -> Topology.of(interfaces.toArray(Interface[]::new)));
    for (Fields.Entry entry : entries(fields.get("hosts"))) {
      Topology before = topology;
      topology = entry.key().here(() -> before.with(readHost(entry)));
    }
    return withSettings(topology, value, fields);
  }

  private static Topology withSettings(Topology bare, Value value, Fields fields) {
    var routes = new ArrayList<Route>();
    for (Value entry : fields.read("routes", Value::list, List.<Value>of())) {
      for (Route route : entry.here(() -> readRoutes(entry))) {
        entry.here(() -> bare.interfaceOf(route));
        routes.add(route);
      }
    }
    var sysctl = new LinkedHashMap<String, String>();
    for (Fields.Entry entry : entries(fields.get("sysctl"))) {
      entry.key().as(Topology::sysctlPath);
      sysctl.put(entry.name(), entry.value().text());
    }
    return value.here(
        () -> new Topology(bare.kind(), bare.interfaces(), bare.hosts(), routes, sysctl));
  }

  private static Interface readInterface(Fields.Entry entry) {
    Fields fields = entry.value().fields(INTERFACE_KEYS);
    return new Interface(
        entry.name(),
        addresses(fields),
        fields.read("mtu", mtu -> mtu.integer(68, 65535), Interface.DEFAULT_MTU),
        fields.read("mac", mac -> mac.as(Mac::parse)),
        fields.read("devgroup", group -> group.integer(0, Integer.MAX_VALUE), 0),
        fields
            .read(
                "type",
                type -> type.choice(List.of("ethernet", "tunnel"), name -> name),
                "ethernet")
            .equals("tunnel"));
  }

  private static Host readHost(Fields.Entry entry) {
    Fields fields = entry.value().fields(HOST_KEYS);
    return new Host(
        entry.name(),
        fields.require("interface").text(),
        addresses(fields),
        Host.DEFAULT_DEVICE,
        fields.read("mac", mac -> mac.as(Mac::parse)));
  }

  private static List<Route> readRoutes(Value value) {
    Fields fields = value.fields(ROUTE_KEYS);
    Ip via = fields.read("via", gateway -> gateway.as(Ip::parse));
    String device = fields.text("dev");
    int table =
        fields.read(
            "table",
            number ->
                number.text().equals("main")
                    ? Route.MAIN_TABLE
                    : number.integer(1, Integer.MAX_VALUE),
            Route.MAIN_TABLE);
    Value to = fields.require("to");
    List<Cidr> prefixes;
    if (!to.text().equalsIgnoreCase("default")) {
      prefixes = List.of(to.as(TopologyReader::prefixOrAddress));
    } else {
      prefixes =
          via == null ? List.of(Cidr.all(false), Cidr.all(true)) : List.of(Cidr.all(via.v6()));
    }
    return prefixes.stream().map(prefix -> new Route(prefix, via, device, table)).toList();
  }

  private static Cidr prefixOrAddress(String text) {
    return text.contains("/") ? Cidr.parse(text) : new Cidr(Ip.parse(text), Ip.parse(text).bits());
  }

  private static List<Cidr> addresses(Fields fields) {
    Value addresses = fields.get("addresses");
    return addresses == null || (addresses.isList() && addresses.list().isEmpty())
        ? List.of()
        : addresses.oneOrMore(address -> address.as(Cidr::parse));
  }

  private static List<Fields.Entry> entries(@Nullable Value mapping) {
    return mapping == null ? List.of() : mapping.fields().entries();
  }
}
