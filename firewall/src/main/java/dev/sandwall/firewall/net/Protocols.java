package dev.sandwall.firewall.net;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.Spelling;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** IP protocol numbers, and the names that IANA and nft give them. */
public final class Protocols {
  /** Not an IP protocol, but traced like one. */
  public static final int ARP = -1;

  public static final int ICMP = 1;
  public static final int TCP = 6;
  public static final int UDP = 17;
  public static final int DCCP = 33;
  public static final int IPV6_FRAGMENT = 44;
  public static final int ICMPV6 = 58;
  public static final int SCTP = 132;
  public static final int UDP_LITE = 136;

  // Where a number has two names, the first is the one shown.
  private static final String NAMES =
      "icmp=1 igmp=2 ipip=4 ipencap=4 tcp=6 egp=8 udp=17 dccp=33 ipv6=41 rsvp=46 gre=47 esp=50"
          + " ah=51 icmpv6=58 ipv6-icmp=58 icmp6=58 eigrp=88 ospf=89 etherip=97 pim=103 comp=108"
          + " ipcomp=108 vrrp=112 l2tp=115 sctp=132 mh=135 udplite=136 mpls-in-ip=137";
  private static final Map<String, Integer> NUMBERS = new LinkedHashMap<>();

  static {
    for (String entry : NAMES.split(" ", -1)) {
      int equals = entry.indexOf('=');
      NUMBERS.put(entry.substring(0, equals), Integer.parseInt(entry.substring(equals + 1)));
    }
  }

  private Protocols() {}

  /** Parses a name, in any letter case, or a number. */
  public static int parse(String text) {
    Integer known = NUMBERS.get(text.toLowerCase(Locale.ROOT));
    if (known != null) {
      return known;
    }
    if (text.matches("[0-9]{1,3}") && Integer.parseInt(text) <= 255) {
      return Integer.parseInt(text);
    }
    throw SandwallException.badInput(
        "\"" + text + "\" is no protocol name, or number from 0 to 255",
        Spelling.suggest(text, NUMBERS.keySet()));
  }

  public static String name(int protocol) {
    for (Map.Entry<String, Integer> entry : NUMBERS.entrySet()) {
      if (entry.getValue() == protocol) {
        return entry.getKey();
      }
    }
    return protocol == ARP ? "arp" : "protocol " + protocol;
  }

  public static boolean hasPorts(int protocol) {
    return protocol == TCP
        || protocol == UDP
        || protocol == SCTP
        || protocol == UDP_LITE
        || protocol == DCCP;
  }

  public static boolean isIcmp(int protocol) {
    return protocol == ICMP || protocol == ICMPV6;
  }
}
