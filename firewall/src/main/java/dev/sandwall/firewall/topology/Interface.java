package dev.sandwall.firewall.topology;

import static dev.sandwall.firewall.SandwallException.badInput;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Mac;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One of the firewall's own interfaces.
 *
 * @param tunnel whether it has no link layer, as WireGuard, TUN and PPP have none
 */
public record Interface(
    String name, List<Cidr> addresses, int mtu, @Nullable Mac mac, int devgroup, boolean tunnel) {

  public static final int DEFAULT_MTU = 1500;
  public static final int LEAST_IPV6_MTU = 1280;

  public Interface {
    addresses = List.copyOf(addresses);
    boolean reserved = Set.of("", ".", "..", "lo", "all", "default").contains(name);
    if (reserved
        || name.getBytes(UTF_8).length > 15
        || name.chars().anyMatch(c -> c <= ' ' || "/:%".indexOf(c) >= 0)) {
      throw badInput(
          "\"" + name + "\" cannot name an interface",
          "use 1 to 15 bytes without a space, /, : or %; lo exists already");
    }
    int leastMtu = addresses.stream().anyMatch(Cidr::v6) ? LEAST_IPV6_MTU : 68;
    if (mtu < leastMtu || mtu > 65535) {
      throw badInput("the mtu of " + name + " must be " + leastMtu + " to 65535");
    }
    if (mac != null && (tunnel || !mac.isUnicast())) {
      throw badInput(tunnel ? "a tunnel has no MAC address" : mac + " is not a unicast address");
    }
  }

  public static Interface ethernet(String name, String... addresses) {
    return new Interface(name, parse(addresses), DEFAULT_MTU, null, 0, false);
  }

  public static Interface tunnel(String name, String... addresses) {
    return new Interface(name, parse(addresses), DEFAULT_MTU, null, 0, true);
  }

  public Interface withMtu(int newMtu) {
    return new Interface(name, addresses, newMtu, mac, devgroup, tunnel);
  }

  static List<Cidr> parse(String... addresses) {
    return Arrays.stream(addresses).map(Cidr::parse).toList();
  }
}
