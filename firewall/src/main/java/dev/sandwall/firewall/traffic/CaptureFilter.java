package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.linux.pcap.PcapFilter;

/**
 * Which frames count as leaks.
 *
 * @param expression in pcap syntax; empty for all
 * @param replacesDefault whether ARP and neighbour discovery can count too
 */
public record CaptureFilter(String expression, boolean replacesDefault) {
  /** All but ARP and ICMPv6 types 133 to 137. */
  public static final CaptureFilter DEFAULT = new CaptureFilter("", false);

  private static final String NOT_DISCOVERY =
      "not arp and not (ip6 and ip6[6] == 58 and ip6[40] >= 133 and ip6[40] <= 137)";

  /** libpcap's optimizer takes time by the cube of a filter's length. */
  private static final int LONGEST = 2000;

  public CaptureFilter {
    if (expression.length() > LONGEST) {
      throw SandwallException.badInput(
          "a filter has at most " + LONGEST + " characters",
          "join addresses into \"net\" prefixes, and ports into \"portrange\"s");
    }
  }

  /** The frames that match both the expression and the default. */
  public static CaptureFilter of(String expression) {
    return new CaptureFilter(expression, false);
  }

  public PcapFilter compile(boolean ethernet) {
    try {
      // First alone, so that a stray bracket cannot reach into the default.
      PcapFilter own = PcapFilter.compile(expression, ethernet);
      if (replacesDefault) {
        return own;
      }
      String both = expression.isBlank() ? "" : " and (" + expression + "\n)";
      return PcapFilter.compile(NOT_DISCOVERY + both, ethernet);
    } catch (IllegalArgumentException e) {
      throw SandwallException.badInput(
          "the filter \"" + expression + "\" does not compile: " + e.getMessage(),
          String.valueOf(e.getMessage()).contains("rejects all")
              ? "it could never see a leak; only with replace_default_filter do ARP and neighbour discovery count"
              : "see \"man pcap-filter\"");
    }
  }
}
