package dev.sandwall.firewall.net;

import dev.sandwall.firewall.SandwallException;

/** An address with the length of its subnet's prefix. */
public record Cidr(Ip address, int prefixLength) {
  public Cidr {
    if (prefixLength < 0 || prefixLength > address.bits()) {
      throw SandwallException.badInput(
          "an " + address.family() + " prefix length is 0 to " + address.bits());
    }
  }

  public static Cidr parse(String text) {
    int slash = text.indexOf('/');
    if (slash < 0 || !text.substring(slash + 1).matches("[0-9]{1,3}")) {
      throw SandwallException.badInput(
          "\"" + text + "\" needs a prefix length",
          "write it as 192.0.2.1/24 or \"2001:db8::1/64\"");
    }
    return new Cidr(
        Ip.parse(text.substring(0, slash)), Integer.parseInt(text.substring(slash + 1)));
  }

  /** Every address of a family: a default route's destination. */
  public static Cidr all(boolean v6) {
    return new Cidr(Ip.any(v6), 0);
  }

  public boolean v6() {
    return address.v6();
  }

  public Ip network() {
    return address.masked(prefixLength);
  }

  public boolean contains(Ip other) {
    return other.v6() == v6() && other.masked(prefixLength).equals(network());
  }

  public boolean overlaps(Cidr other) {
    return contains(other.address) || other.contains(address);
  }

  /** Whether the address reaches every host of this IPv4 subnet. */
  public boolean hasBroadcast(Ip other) {
    long hostBits = (1L << (32 - prefixLength)) - 1;
    return !v6()
        && !other.v6()
        && (other.low() == 0xffff_ffffL
            || (prefixLength < 31 && other.low() == (address.low() | hostBits)));
  }

  @Override
  public String toString() {
    return address + "/" + prefixLength;
  }
}
