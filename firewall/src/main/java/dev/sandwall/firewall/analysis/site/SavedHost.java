package dev.sandwall.firewall.analysis.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a real machine's interfaces and routes from what "ip -j addr" and "ip -j route" printed.
 */
final class SavedHost {
  static final String HINT =
      "save a machine's network with: (ip -j addr; ip -j route; ip -j -6 route) > host.json";

  private final List<Map<?, ?>> links = new ArrayList<>();
  private final List<Map<?, ?>> routes = new ArrayList<>();

  /** Whether the text starts as a JSON list, which no topology in a suite's form does. */
  static boolean looksLike(byte[] text) {
    return new String(text, UTF_8).replace("\ufeff", "").stripLeading().startsWith("[");
  }

  /** A file may hold the output of several commands, one after the other. */
  void add(Path file, byte[] text) {
    try (JsonParser json = new JsonFactory().createParser(text)) {
      while (json.nextToken() != null) {
        for (Map<?, ?> entry : objects(value(json))) {
          (entry.containsKey("ifname") ? links : routes).add(entry);
        }
      }
    } catch (IOException e) {
      throw new SandwallException(
          new Problem(
              Problem.Kind.SUITE,
              Location.of(file.toString()),
              "this is not JSON: " + String.valueOf(e.getMessage()).lines().findFirst().orElse(""),
              HINT));
    }
  }

  /** It has no hosts yet. */
  Topology topology() {
    var interfaces = new LinkedHashMap<String, Interface>();
    for (Map<?, ?> link : links) {
      String name = text(link, "ifname", "lo");
      if (!name.equals("lo")) {
        interfaces.put(name, readInterface(name, link));
      }
    }
    if (interfaces.values().stream().allMatch(own -> own.addresses().isEmpty())) {
      throw SandwallException.badInput(
          "no interface but lo has an address, so this is not the output of \"ip -j addr\"", HINT);
    }
    var found = new ArrayList<Route>();
    for (Map<?, ?> route : routes) {
      Map<?, ?> hop = objects(route.get("nexthops")).stream().findFirst().orElse(route);
      Interface link = interfaces.get(text(hop, "dev", ""));
      boolean plain =
          text(route, "type", "unicast").equals("unicast")
              && text(route, "table", "main").equals("main");
      if (link != null && plain) {
        Ip via = hop.containsKey("gateway") ? Ip.parse(text(hop, "gateway", "")) : null;
        // Only IPv6 routes have a preference.
        Cidr to =
            destination(
                text(route, "dst", "default"), via != null ? via.v6() : route.containsKey("pref"));
        boolean onLink =
            via != null
                && !via.isLinkLocal()
                && link.addresses().stream().anyMatch(own -> own.contains(via));
        // A lab's kernel makes the routes to its subnets too, but knows of no peer.
        boolean implied =
            text(route, "protocol", "").equals("kernel")
                && (to.address().isLinkLocal()
                    || link.addresses().stream().anyMatch(own -> own.contains(to.address())));
        if (!implied) {
          found.add(new Route(to, onLink ? via : null, link.name(), Route.MAIN_TABLE));
        }
      }
    }
    return new Topology(
        Topology.Kind.OWN, List.copyOf(interfaces.values()), List.of(), found, Map.of());
  }

  private static Interface readInterface(String name, Map<?, ?> link) {
    List<Cidr> addresses =
        objects(link.get("addr_info")).stream()
            .filter(address -> address.containsKey("local"))
            .map(
                address ->
                    Cidr.parse(text(address, "local", "") + "/" + text(address, "prefixlen", "")))
            .toList();
    return new Interface(
        name,
        addresses,
        Math.clamp(number(link, "mtu", Interface.DEFAULT_MTU), Interface.LEAST_IPV6_MTU, 65535),
        null,
        number(link, "group", 0),
        false);
  }

  private static Cidr destination(String text, boolean v6) {
    if (text.equals("default")) {
      return Cidr.all(v6);
    }
    return text.contains("/") ? Cidr.parse(text) : new Cidr(Ip.parse(text), Ip.parse(text).bits());
  }

  private static int number(Map<?, ?> object, String key, int absent) {
    String text = text(object, key, "");
    return text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : absent;
  }

  private static String text(Map<?, ?> object, String key, String absent) {
    return object.get(key) instanceof String text ? text : absent;
  }

  private static List<Map<?, ?>> objects(@Nullable Object list) {
    var objects = new ArrayList<Map<?, ?>>();
    for (Object item : list instanceof List<?> items ? items : List.of()) {
      if (item instanceof Map<?, ?> object) {
        objects.add(object);
      }
    }
    return objects;
  }

  // The parser limits the depth, and refuses a text that ends early.
  private static Object value(JsonParser json) throws IOException {
    if (json.isExpectedStartArrayToken()) {
      var items = new ArrayList<Object>();
      while (!json.nextToken().isStructEnd()) {
        items.add(value(json));
      }
      return items;
    }
    if (json.isExpectedStartObjectToken()) {
      var fields = new HashMap<String, Object>();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        json.nextToken();
        fields.put(name, value(json));
      }
      return fields;
    }
    return json.hasToken(JsonToken.VALUE_NULL) ? List.of() : json.getText();
  }
}
