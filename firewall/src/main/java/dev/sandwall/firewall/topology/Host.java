package dev.sandwall.firewall.topology;

import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Mac;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A machine on one of the firewall's interfaces. Its default route is the firewall.
 *
 * @param device the name of its own interface
 */
public record Host(
    String name, String interfaceName, List<Cidr> addresses, String device, @Nullable Mac mac) {

  public static final String DEFAULT_DEVICE = "eth0";

  public Host {
    addresses = List.copyOf(addresses);
  }

  public static Host on(String interfaceName, String name, String... addresses) {
    return new Host(name, interfaceName, Interface.parse(addresses), DEFAULT_DEVICE, null);
  }

  public boolean owns(Ip address) {
    for (Cidr own : addresses) {
      if (own.address().equals(address)) {
        return true;
      }
    }
    return false;
  }
}
