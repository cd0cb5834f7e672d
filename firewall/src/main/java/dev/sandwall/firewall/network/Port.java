package dev.sandwall.firewall.network;

import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.topology.Interface;
import java.util.ArrayList;
import java.util.List;

/** An interface of a node, as the kernel has it. */
public record Port(int index, String name, Mac mac, List<Cidr> addresses, Interface link) {
  /** Its addresses of one family. IPv6 over Ethernet also has a link-local one. */
  List<Cidr> addresses(boolean v6) {
    var own = new ArrayList<Cidr>();
    for (Cidr cidr : addresses) {
      if (cidr.v6() == v6) {
        own.add(cidr);
      }
    }
    if (v6
        && carriesIpv6()
        && !link.tunnel()
        && own.stream().noneMatch(c -> c.address().isLinkLocal())) {
      own.add(new Cidr(mac.linkLocal(), 64));
    }
    return own;
  }

  boolean carriesIpv6() {
    return link.mtu() >= Interface.LEAST_IPV6_MTU;
  }
}
