package dev.sandwall.firewall.net;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.Spelling;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;

/** Message types of ICMP and ICMPv6, under nft's names. */
public final class Icmp {
  private static final Map<String, Integer> V4 =
      Map.ofEntries(
          Map.entry("echo-reply", 0),
          Map.entry("destination-unreachable", 3),
          Map.entry("source-quench", 4),
          Map.entry("redirect", 5),
          Map.entry("echo-request", 8),
          Map.entry("router-advertisement", 9),
          Map.entry("router-solicitation", 10),
          Map.entry("time-exceeded", 11),
          Map.entry("parameter-problem", 12),
          Map.entry("timestamp-request", 13),
          Map.entry("timestamp-reply", 14),
          Map.entry("info-request", 15),
          Map.entry("info-reply", 16),
          Map.entry("address-mask-request", 17),
          Map.entry("address-mask-reply", 18));
  private static final Map<String, Integer> V6 =
      Map.ofEntries(
          Map.entry("destination-unreachable", 1),
          Map.entry("packet-too-big", 2),
          Map.entry("time-exceeded", 3),
          Map.entry("parameter-problem", 4),
          Map.entry("echo-request", 128),
          Map.entry("echo-reply", 129),
          Map.entry("mld-listener-query", 130),
          Map.entry("mld-listener-report", 131),
          Map.entry("mld-listener-done", 132),
          Map.entry("nd-router-solicit", 133),
          Map.entry("nd-router-advert", 134),
          Map.entry("nd-neighbor-solicit", 135),
          Map.entry("nd-neighbor-advert", 136),
          Map.entry("nd-redirect", 137),
          Map.entry("router-renumbering", 138),
          Map.entry("mld2-listener-report", 143));

  private Icmp() {}

  /** The number of a type given by name or number. */
  public static int type(String text, boolean v6) {
    Map<String, Integer> names = v6 ? V6 : V4;
    Integer known = names.get(text.toLowerCase(Locale.ROOT));
    if (known != null) {
      return known;
    }
    if (text.matches("[0-9]{1,3}") && Integer.parseInt(text) <= 255) {
      return Integer.parseInt(text);
    }
    throw SandwallException.badInput(
        "\"" + text + "\" is no " + (v6 ? "ICMPv6" : "ICMP") + " type, or number from 0 to 255",
        Spelling.suggest(text, new TreeSet<>(names.keySet())));
  }

  public static String name(int type, boolean v6) {
    for (Map.Entry<String, Integer> entry : (v6 ? V6 : V4).entrySet()) {
      if (entry.getValue() == type) {
        return entry.getKey();
      }
    }
    return "type " + type;
  }

  public static boolean isNeighbourDiscovery(int protocol, int type) {
    return protocol == Protocols.ICMPV6 && type >= 133 && type <= 137;
  }
}
