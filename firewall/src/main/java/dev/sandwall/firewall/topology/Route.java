package dev.sandwall.firewall.topology;

import static dev.sandwall.firewall.SandwallException.badInput;

import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.linux.netlink.Routing;
import org.jspecify.annotations.Nullable;

/** A route of the firewall. Of two to the same prefix, the first holds while its link is up. */
public record Route(Cidr to, @Nullable Ip via, @Nullable String device, int table) {
  public static final int MAIN_TABLE = Routing.MAIN_TABLE;

  public Route {
    if (via == null && device == null) {
      throw badInput("the route to " + to + " needs \"via\" or \"dev\"");
    }
    if (via != null && via.v6() != to.v6()) {
      throw badInput(
          "the route to " + to + " cannot go via the " + via.family() + " address " + via);
    }
  }

  public static Route defaultVia(String gateway) {
    Ip via = Ip.parse(gateway);
    return new Route(Cidr.all(via.v6()), via, null, MAIN_TABLE);
  }

  public static Route through(String device, String prefix) {
    return new Route(Cidr.parse(prefix), null, device, MAIN_TABLE);
  }
}
